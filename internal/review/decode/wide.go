package decode

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A wideEncoding has several bytes for every character. Git takes such text for binary,
// and cuts it into lines in the middle of characters.
type wideEncoding struct {
	name    string
	mark    string // the byte order mark
	newline string
	charset encoding.Encoding
}

var (
	utf16LE = wideEncoding{"UTF-16LE", "\xFF\xFE", "\n\x00", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	utf16BE = wideEncoding{"UTF-16BE", "\xFE\xFF", "\x00\n", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	utf32LE = wideEncoding{"UTF-32LE", "\xFF\xFE\x00\x00", "\n\x00\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)}
	utf32BE = wideEncoding{"UTF-32BE", "\x00\x00\xFE\xFF", "\x00\x00\x00\n", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)}
)

// sampleBytes is how much of a file's start tells whether it is wide text.
const sampleBytes = 4096

// wideEncodingOf goes by the byte order mark or, without one, by where the zero bytes fall.
func wideEncodingOf(data []byte) (w wideEncoding, ok bool) {
	sample := data[:min(len(data), sampleBytes)]
	for _, w := range []wideEncoding{utf32LE, utf32BE, utf16LE, utf16BE} { // UTF-16LE's mark starts UTF-32LE's
		if bytes.HasPrefix(sample, []byte(w.mark)) {
			return w, isText(w.decode(sample))
		}
	}
	if bytes.IndexByte(sample, 0) < 0 {
		return w, false
	}
	var zeros [2]int
	for i, c := range sample {
		if c == 0 {
			zeros[i%2]++
		}
	}
	const fewestZeros = 4
	most, least := max(zeros[0], zeros[1]), min(zeros[0], zeros[1])
	if most < max(len(sample)/10, fewestZeros) || least > most/4 {
		return w, false
	}
	w = utf16LE
	if zeros[0] > zeros[1] {
		w = utf16BE
	}
	return w, isText(w.decode(sample))
}

// isText allows for a character that a sample cuts in two, and for a stray one in a hundred.
func isText(text string) bool {
	strange, all := 0, 0
	for _, r := range strings.TrimSuffix(text, string(utf8.RuneError)) {
		all++
		isControl := r < '\t' || r > '\r' && r < ' '
		isUsualControl := r == '\x1A' || r == '\x1B' // DOS's end of file, and escape
		if isControl && !isUsualControl || r == utf8.RuneError {
			strange++
		}
	}
	return strange*100 <= all
}

// decode leaves out the byte order mark.
func (w wideEncoding) decode(data []byte) string {
	data = bytes.TrimPrefix(data, []byte(w.mark))
	data = w.repairEnd(data)
	var out strings.Builder
	decoder := w.charset.NewDecoder()
	for len(data) > 0 {
		raw := data[:w.lineLength(data)]
		data = data[len(raw):]
		line, _ := decoder.Bytes(raw) // it replaces what it cannot read
		text := bytes.TrimRight(line, "\r\n")
		out.Write(text)
		out.WriteString(narrowTextIn(raw))
		out.Write(line[len(text):])
	}
	return out.String()
}

// repairEnd is for text that was put together from hunks, whose every line ends with the byte '\n'.
func (w wideEncoding) repairEnd(data []byte) []byte {
	extra := len(data) % len(w.newline)
	if extra != 1 || data[len(data)-1] != '\n' {
		return data
	}
	data = data[:len(data)-1]
	if w.newline[0] == '\n' && !bytes.HasSuffix(data, []byte(w.newline)) {
		return append(bytes.Clone(data), w.newline...)
	}
	return data
}

// lineLength counts the bytes of the first line, with its ending.
func (w wideEncoding) lineLength(data []byte) int {
	width := len(w.newline)
	for end := width; end <= len(data); end += width {
		if string(data[end-width:end]) == w.newline {
			return end
		}
	}
	return len(data)
}

var asciiRun = regexp.MustCompile(`[\t\n\r -~]{16,}`)

// narrowTextIn spells out ASCII that lies among the wide characters of a line, as it does after
// "echo >>". Decoded, it would look like Chinese, while a shell would still run it.
func narrowTextIn(line []byte) string {
	var text strings.Builder
	for _, run := range asciiRun.FindAll(line, -1) {
		isKana := bytes.Count(run, []byte("0"))*4 >= len(run) && !bytes.Contains(run, []byte(" ")) // U+30xx has the byte '0'
		if !isKana {
			text.WriteString(" [as single bytes: " + strings.Join(strings.Fields(string(run)), " ") + "]")
		}
	}
	return text.String()
}
