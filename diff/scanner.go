package diff

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// scanner reads a patch a line at a time, in bounded memory.
type scanner struct {
	r      *bufio.Reader
	line   []byte // without its '\n'; cut at MaxSize
	size   int    // the line's true length
	number int
	eof    bool
	err    error
}

func newScanner(r io.Reader) *scanner {
	// Windows shells save redirected output with a BOM, often as UTF-16.
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	s := &scanner{r: bufio.NewReaderSize(decoded, 64<<10)}
	s.next()
	return s
}

func (s *scanner) next() {
	s.line, s.size = s.line[:0], 0
	for {
		part, err := s.r.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		s.size += len(part)
		if len(s.line) <= MaxSize {
			s.line = append(s.line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			s.err = err
		}
		s.eof = err != nil && s.size == 0
		if !s.eof {
			s.number++
		}
		return
	}
}

func (s *scanner) startsWith(prefix string) bool {
	return len(s.line) >= len(prefix) && string(s.line[:len(prefix)]) == prefix
}

// nextStartsWith reports whether the line after the current one has a prefix.
func (s *scanner) nextStartsWith(prefix string) bool {
	ahead, _ := s.r.Peek(len(prefix))
	return string(ahead) == prefix
}

// text returns the current line without any CR at its end, which is how header lines are read.
func (s *scanner) text() string { return string(bytes.TrimRight(s.line, "\r")) }

func (s *scanner) errorf(format string, args ...any) error {
	if s.err != nil {
		return s.err
	}
	return fmt.Errorf("line %d: %s", s.number, fmt.Sprintf(format, args...))
}
