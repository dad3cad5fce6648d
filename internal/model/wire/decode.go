package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	errBrokenOff = errors.New("the reply broke off before its end")
	errNotAPI    = errors.New("the answer is a web page, not a model's reply")
	// errReported means that the server sent an error after "200 OK". The answer holds it.
	errReported = errors.New("the server reported an error")
)

// decode reads the body of a success. Whichever was asked for, it may be a stream
// or one document, and its Content-Type cannot be relied on to say which.
func decode(body io.Reader, api API, a *Answer) error {
	reader := bufio.NewReader(body)
	first, err := skipSpace(reader)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case first == '<':
		return errNotAPI
	case first == '{' || first == '[':
		return decodeDocument(reader, api, a)
	}
	return (&stream{api: api, answer: a}).decode(reader)
}

// skipSpace skips what gateways send as a keep-alive, and returns the next character.
func skipSpace(reader *bufio.Reader) (rune, error) {
	for {
		r, _, err := reader.ReadRune()
		if err != nil {
			return 0, err
		}
		if !strings.ContainsRune(" \t\r\n\uFEFF", r) {
			return r, reader.UnreadRune()
		}
	}
}

func decodeDocument(reader io.Reader, api API, a *Answer) error {
	data, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	document, ok := parseJSON(data)
	if !ok {
		return errBrokenOff
	}
	a.inOnePiece = true
	a.ended = true
	a.usage.read(document)
	if isError(document) {
		a.reportedError = data
		return errReported
	}
	api.ReadDocument(document, a)
	return nil
}

// parseJSON reads JSON if it is valid. The standard library checks it, because that bounds the depth of nesting.
func parseJSON(data []byte) (gjson.Result, bool) {
	if !json.Valid(data) {
		return gjson.Result{}, false
	}
	return gjson.ParseBytes(data), true
}

// A stream reads server-sent events. The libraries' own readers will not do: they
// fail on a field of an unexpected type, lose an error that follows a comment, and
// cannot tell [DONE] from a connection that closed.
type stream struct {
	api    API
	answer *Answer

	isErrorEvent bool   // the present event is named "error"
	pending      []byte // its data so far, if that is not yet a whole value
}

func (s *stream) decode(reader *bufio.Reader) error {
	err := s.readLines(reader)
	switch {
	case s.answer.ended || s.answer.closed: // only the usage can have been lost
		return nil
	case !errors.Is(err, io.EOF):
		return err
	case s.answer.hasBegun():
		return errBrokenOff
	}
	return nil
}

// readLines stops at the last event, at a fault, or with [io.EOF].
func (s *stream) readLines(reader *bufio.Reader) error {
	for !s.answer.closed {
		line, readErr := reader.ReadBytes('\n')
		if err := s.handleLine(bytes.TrimSpace(line)); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return cmp.Or(s.endEvent(), readErr)
		}
		if readErr != nil {
			return readErr
		}
	}
	return nil
}

func (s *stream) handleLine(line []byte) error {
	if len(line) == 0 {
		return s.endEvent()
	}
	if line[0] == '{' { // some gateways end a stream with a bare error
		return s.handleData(line)
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "event":
		s.isErrorEvent = string(value) == "error"
	case "error": // llama.cpp's own field
		s.isErrorEvent = true
		return s.handleData(value)
	case "data":
		return s.handleData(value)
	}
	return nil
}

// handleData handles the data of an event. A whole JSON value is handled at once, since not every server
// puts a blank line between events.
func (s *stream) handleData(value []byte) error {
	if len(s.pending) > 0 {
		s.pending = append(append(s.pending, '\n'), value...)
		return nil
	}
	if string(value) == "[DONE]" {
		s.answer.Close()
		return nil
	}
	event, ok := parseJSON(value)
	if ok {
		return s.handleEvent(event)
	}
	// Any other text is a keep-alive, such as "ping".
	if s.isErrorEvent || bytes.HasPrefix(value, []byte("{")) {
		s.pending = value
	}
	return nil
}

func (s *stream) endEvent() error {
	defer func() { s.isErrorEvent, s.pending = false, nil }()
	if len(s.pending) == 0 {
		return nil
	}
	event, ok := parseJSON(s.pending)
	switch {
	case ok:
		return s.handleEvent(event)
	case s.isErrorEvent:
		s.answer.reportedError = s.pending
		return errReported
	}
	return errBrokenOff // it may have held a part of the answer
}

func (s *stream) handleEvent(event gjson.Result) error {
	if s.isErrorEvent || isError(event) {
		s.answer.reportedError = []byte(event.Raw)
		return errReported
	}
	s.answer.usage.read(event)
	s.api.ReadEvent(event, s.answer)
	return nil
}
