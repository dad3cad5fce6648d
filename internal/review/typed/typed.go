// Package typed reads text files as editors save them.
package typed

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Text decodes UTF-8, UTF-16 or Windows-1252, with or without a byte order
// mark, and ends every line with "\n".
func Text(data []byte) string {
	from := unicode.UTF8BOM
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		from = charmap.Windows1252
	}
	text, _ := from.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}
