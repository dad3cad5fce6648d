package decode

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
)

// A Text is the content of a file in UTF-8, with its line endings as they were.
type Text struct {
	Content string
	// Encoding names what the content was decoded from. It is "" for UTF-8, and for
	// bytes that are not text, both of which are left as they are.
	Encoding string
	// Doubtful is set when the file declares no encoding and the detector is not confident of one.
	Doubtful bool

	raw  []byte
	wide *wideEncoding // nil for any other encoding
}

// Bytes decodes the whole content of a file.
func Bytes(data []byte) Text {
	if w, ok := wideEncodingOf(data); ok {
		return Text{Content: w.decode(data), Encoding: w.name, raw: data, wide: &w}
	}
	if utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return Text{Content: string(data), raw: data}
	}
	l := legacyEncodingOf(data)
	return Text{Content: l.decode(string(data)), Encoding: l.name, Doubtful: l.doubtful, raw: data}
}

// Encode returns an edited copy of the content as the file would store it. Every line that
// the edit left alone keeps its bytes. It is an error if that, or the new lines' meaning, is not certain.
func (t Text) Encode(edited string) ([]byte, error) {
	switch {
	case t.Encoding == "":
		return []byte(edited), nil
	case t.wide != nil:
		return t.encodeWide(edited)
	}
	return t.encodeLegacy(edited)
}

func (t Text) encodeWide(edited string) ([]byte, error) {
	mark := ""
	if bytes.HasPrefix(t.raw, []byte(t.wide.mark)) {
		mark = "\uFEFF"
	}
	again, err := t.wide.charset.NewEncoder().Bytes([]byte(mark + t.Content))
	if err != nil || !bytes.Equal(again, t.raw) {
		return nil, errors.New("not all of it is " + t.Encoding + ", so writing it again would change other lines")
	}
	return t.wide.charset.NewEncoder().Bytes([]byte(mark + edited))
}

// encodeLegacy writes only ASCII, which means the same whether or not the encoding was guessed rightly.
func (t Text) encodeLegacy(edited string) ([]byte, error) {
	stored := map[string]string{}
	rawLines := strings.SplitAfter(string(t.raw), "\n")
	for i, line := range strings.SplitAfter(t.Content, "\n") {
		if other, seen := stored[line]; seen && other != rawLines[i] {
			return nil, errors.New("it mixes " + t.Encoding + " with another encoding")
		}
		stored[line] = rawLines[i]
	}
	var out bytes.Buffer
	for line := range strings.Lines(edited) {
		raw, unchanged := stored[line]
		switch {
		case unchanged:
			out.WriteString(raw)
		case isASCII(line):
			out.WriteString(line)
		default:
			return nil, errors.New("it is not in UTF-8, and the fix has characters outside ASCII")
		}
	}
	return out.Bytes(), nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
