// Package render writes a report in each output format. All text in a report may
// come from a diff or a model, and is kept inert in every one.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"unicode/utf16"

	"github.com/lensgate/lensgate/report"
)

// Formats lists the formats of a report.
var Formats = []string{"text", "json", "markdown", "sarif"}

// Report writes r in one of [Formats]. Colour applies to text.
func Report(w io.Writer, r *report.Report, format string, colour bool) error {
	switch format {
	case "json":
		return JSON(w, r)
	case "sarif":
		return JSON(w, sarif(r))
	case "markdown":
		_, err := io.WriteString(w, Markdown(r, math.MaxInt))
		return err
	}
	_, err := io.WriteString(w, reportText(r, colour))
	return err
}

// unsafeInJSON is what JSON lets through but a terminal or a workflow log acts on.
var unsafeInJSON = regexp.MustCompile(`[\x{7F}-\x{9F}\p{Cf}]|##\[`)

// JSON writes any value, indented.
func JSON(w io.Writer, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	data = unsafeInJSON.ReplaceAllFunc(data, func(match []byte) (escaped []byte) {
		for _, unit := range utf16.Encode(bytes.Runes(match)) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return escaped
	})
	_, err = w.Write(append(data, '\n'))
	return err
}
