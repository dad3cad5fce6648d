package model

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	largestBody = 64 << 20 // a stream wraps each token in some 200 bytes
	// stallTimeout applies once an answer has begun: a model may think for
	// minutes, but it does not pause that long between two words.
	stallTimeout = 45 * time.Second
)

var (
	errSilent    = errors.New("silent")
	errBrokenOff = errors.New("the reply broke off before its end")
	errNotAPI    = errors.New("the answer is a web page, not a chat completion")
)

// An exchange is one HTTP request. It stands between go-openai and the network
// to add what that library lacks: headers both ways, a watchdog and a size limit.
type exchange struct {
	client       *Client
	lens         string
	answerTokens int

	ctx      context.Context
	watchdog *time.Timer
	patience time.Duration

	sent       bool
	status     int
	retryAfter time.Duration
	document   []byte // the body of a success that was not a stream
	errorBody  []byte
}

func (x *exchange) watch(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	x.ctx, x.patience = ctx, x.client.Silence
	x.watchdog = time.AfterFunc(x.patience, func() { cancel(errSilent) })
	return ctx, func() {
		x.watchdog.Stop()
		cancel(nil)
	}
}

func (x *exchange) answering() {
	x.patience = min(x.patience, stallTimeout)
	x.watchdog.Reset(x.patience)
}

// Do implements go-openai's HTTPDoer.
func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("X-Lensgate-Call", x.lens)
	request.URL.RawQuery = x.client.base.RawQuery
	if isAzure(x.client.base) {
		request.Header.Set("Api-Key", x.client.Key)
	}
	x.sent = true
	response, err := x.client.http.Do(request)
	if err != nil {
		return nil, err
	}
	x.status, x.retryAfter = response.StatusCode, retryAfter(response.Header)
	body := bufio.NewReader(io.LimitReader(watched{response.Body, x}, largestBody))
	first := firstByte(body)
	if x.status/100 == 2 && first != '{' && first != '<' {
		response.Body = struct {
			io.Reader
			io.Closer
		}{body, response.Body}
		return response, nil
	}

	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(body)
	switch {
	case x.status/100 != 2:
		x.errorBody = data
		return nil, errors.New(response.Status)
	case err != nil:
		return nil, err
	case first == '<':
		return nil, errNotAPI
	}
	x.document = data
	handled := *response
	handled.Body = io.NopCloser(bytes.NewReader(nil))
	return &handled, nil
}

// firstByte skips leading white space, which gateways send as a keep-alive.
func firstByte(r *bufio.Reader) byte {
	for {
		b, err := r.ReadByte()
		if err != nil {
			return 0
		}
		if !strings.ContainsRune(" \t\r\n", rune(b)) {
			_ = r.UnreadByte()
			return b
		}
	}
}

// watched feeds the watchdog.
type watched struct {
	io.Reader
	x *exchange
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if n > 0 {
		w.x.watchdog.Reset(w.x.patience)
	}
	return n, err
}

func retryAfter(h http.Header) time.Duration {
	const week = 7 * 24 * 3600
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms, week*1000) * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, week) * float64(time.Second))
	}
	if when, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}
