package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"time"
)

const (
	largestBody      = 64 << 20 // a stream wraps each token in some 200 bytes
	largestErrorBody = 1 << 20
	// stallTimeout applies once an answer has begun: a model may think for
	// minutes, but it does not pause that long between two words.
	stallTimeout = 45 * time.Second
)

var errSilent = errors.New("silent")

// An Exchange is one HTTP request. It stands between a provider's library and the
// network to add what libraries lack: our own headers, access to the response's headers,
// a watchdog and a size limit.
type Exchange struct {
	client *Client
	lens   string

	watchdog *time.Timer
	timeout  time.Duration

	sent      bool
	status    int
	header    http.Header
	body      io.Closer
	errorBody []byte
}

// Address returns the server's address for a library to add its path to. The query
// is left out, and [Exchange.Do] puts it back.
func (x *Exchange) Address() string {
	address := *x.client.server.Base
	address.RawQuery = ""
	return address.String()
}

// Key returns the server's key, which may be "".
func (x *Exchange) Key() string { return x.client.server.Key }

// startWatchdog returns a context that is cancelled if the server goes silent, and a function that ends the exchange.
func (x *Exchange) startWatchdog(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	x.timeout = x.client.server.Silence
	x.watchdog = time.AfterFunc(x.timeout, func() { cancel(errSilent) })
	return ctx, func() {
		x.watchdog.Stop()
		if x.body != nil {
			_ = x.body.Close()
		}
		cancel(nil)
	}
}

// shortenTimeout is called for each piece of the answer's text. See stallTimeout.
func (x *Exchange) shortenTimeout() {
	x.timeout = min(x.timeout, stallTimeout)
	x.watchdog.Reset(x.timeout)
}

// Do sends a library's request. Any status but a success is an error, which the
// library need not explain. The exchange closes the body when it ends.
func (x *Exchange) Do(request *http.Request) (*http.Response, error) {
	server := x.client.server
	request.URL.RawQuery = server.Base.RawQuery
	request.Header.Set("User-Agent", userAgent())
	if IsAzure(server.Base) && server.Key != "" {
		request.Header.Set("Api-Key", server.Key)
	}
	for name, values := range server.Headers {
		request.Header[name] = values
	}
	request.Header.Set("X-Lensgate-Call", x.lens)
	// llama.cpp closes a connection after a stream without saying so. The next call would
	// fail on it and be charged at its worst case, while a new one costs only a handshake.
	request.Header.Del("Connection")
	request.Close = true

	x.sent = true
	response, err := x.client.http.Do(request)
	if err != nil {
		return nil, err
	}
	x.status = response.StatusCode
	x.header = response.Header
	x.body = response.Body
	body := watchedBody{response.Body, x}
	if x.status/100 != 2 {
		x.errorBody, _ = io.ReadAll(io.LimitReader(body, largestErrorBody)) // the status is enough to go on
		return nil, errors.New(response.Status)
	}
	response.Body = io.NopCloser(io.LimitReader(body, largestBody))
	return response, nil
}

// IsAzure reports whether an address is one of Azure's, which take the key in a header of their own.
func IsAzure(address *url.URL) bool { return strings.HasSuffix(address.Hostname(), ".azure.com") }

func userAgent() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasPrefix(info.Main.Version, "v") {
		return "lensgate/devel"
	}
	return "lensgate/" + strings.TrimPrefix(info.Main.Version, "v")
}

// A watchedBody resets the watchdog whenever bytes arrive.
type watchedBody struct {
	io.Reader
	x *Exchange
}

func (w watchedBody) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if n > 0 {
		w.x.watchdog.Reset(w.x.timeout)
	}
	return n, err
}
