package decode

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// A legacyEncoding is one from before Unicode. All of them write ASCII, and so line endings, as UTF-8 does.
type legacyEncoding struct {
	name     string
	charset  encoding.Encoding
	doubtful bool
}

// declaration is how Python, Ruby, Emacs, XML, HTML and CSS name a file's encoding.
var declaration = regexp.MustCompile(`(?i)(?:coding\s*[:=]|charset\s*=|@charset)\s*["']?([\w.-]+)`)

// legacyEncodingOf returns the encoding that the file declares, if it does, and otherwise asks a detector.
func legacyEncodingOf(data []byte) legacyEncoding {
	const declaredWithin, longestSample, leastConfidence = 512, 8192, 0.8
	var sample []byte
	for line := range bytes.Lines(data) {
		if len(sample) < longestSample && !utf8.Valid(line) {
			sample = append(sample, line[:min(len(line), longestSample)]...)
		}
	}
	if m := declaration.FindSubmatch(data[:min(len(data), declaredWithin)]); m != nil {
		if l, ok := legacyEncodingNamed(string(m[1])); ok {
			return l
		}
	}
	if guess := chardet.Detect(sample); guess.Confidence >= leastConfidence {
		name := guess.Charset
		if strings.Contains(strings.ToLower(name), "cyrillic") {
			name = "windows-1251" // the detector confuses it with the Macintosh's, which is no longer in use
		}
		if l, ok := legacyEncodingNamed(name); ok {
			return l
		}
	}
	return legacyEncoding{name: "windows-1252", charset: charmap.Windows1252, doubtful: true}
}

// otherNames are those that Python and the detector use, and browsers do not know.
var otherNames = map[string]string{
	"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "latin-1": "latin1",
}

func legacyEncodingNamed(name string) (l legacyEncoding, ok bool) {
	name = strings.ToLower(name)
	if other := otherNames[name]; other != "" {
		name = other
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		return l, false
	}
	name, _ = htmlindex.Name(charset)
	if strings.HasPrefix(name, "utf-") || name == "replacement" || name == "iso-2022-jp" {
		return l, false // The file is not valid in these, whatever it declares.
	}
	return legacyEncoding{name: name, charset: charset}, true
}

// decode goes line by line, since files mix encodings. A line that is UTF-8 already stays as
// it is. So does one that this encoding cannot hold, whose stray bytes are spelled out later.
func (l legacyEncoding) decode(text string) string {
	var out strings.Builder
	decoder := l.charset.NewDecoder()
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) {
			decoded, err := decoder.String(line)
			if err == nil && !strings.ContainsRune(decoded, utf8.RuneError) {
				line = decoded
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
