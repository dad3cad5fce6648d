package lenses

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/lensgate/lensgate/diff"
)

// Show writes a file's change as a lens reads it: a heading, then the hunks with
// line numbers. Each hunk starts with a line that begins "@@", and no line of
// the code can pass for either.
func Show(f *diff.File) string {
	var b strings.Builder
	b.Grow(f.Size + f.Size/6 + len(f.Path) + 32)
	b.WriteString("### " + Heading(f))
	if f.Note != "" {
		b.WriteString(" [" + Visible(f.Note) + "]")
	}
	b.WriteByte('\n')
	for _, h := range f.Hunks {
		b.WriteString("@@")
		if h.Revision > 0 {
			fmt.Fprintf(&b, " [after %d earlier commit(s) to this file]", h.Revision)
		}
		if h.Section != "" {
			b.WriteString(" " + Visible(h.Section))
		}
		b.WriteByte('\n')
		for line := range h.Lines() {
			switch {
			case line.Op != '-':
				b.WriteString(strconv.Itoa(line.New))
			case f.Kind == diff.Deleted:
				b.WriteString(strconv.Itoa(line.Old))
			}
			b.WriteByte(line.Op)
			b.WriteString(Visible(dropUTF16Zeros(strings.TrimSuffix(line.Text, "\r"))))
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// Heading names a file and says, on one line, what happened to it.
func Heading(f *diff.File) string {
	const link, submodule = "120000", "160000"
	facts := []string{string(f.Kind)}
	if f.OldPath != "" {
		facts[0] += " from " + f.OldPath
	}
	if f.OldMode != "" && f.NewMode != "" && f.OldMode != f.NewMode {
		facts = append(facts, "mode "+f.OldMode+" to "+f.NewMode)
	}
	switch f.NewMode {
	case link:
		facts = append(facts, "a symbolic link")
	case submodule:
		facts = append(facts, "a submodule")
	}
	return Visible(f.Path + " (" + strings.Join(facts, ", ") + ")")
}

// Visible replaces each character that could end a line early, or hide from a reader, with its code point.
func Visible(text string) string {
	text = diff.Text(text)
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isHidden(r) {
			fmt.Fprintf(&b, "<U+%04X>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isHidden(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// dropUTF16Zeros makes a line of UTF-16 source readable by dropping its zero bytes. A line counts
// as UTF-16 if at least a third of its bytes are zero.
func dropUTF16Zeros(text string) string {
	if strings.Count(text, "\x00")*3 < len(text) {
		return text
	}
	return strings.TrimSuffix(strings.ReplaceAll(text, "\x00", ""), "\r")
}
