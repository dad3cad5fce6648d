package evidence

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// longestReplacement bounds a replacement and the lines that it replaces, in bytes.
const longestReplacement = 4000

// VerifyReplacement keeps a finding's replacement only if it is safe to offer, and records the lines
// that it replaces. Otherwise it removes the replacement and says why. The quote must have been verified.
func (c *Code) VerifyReplacement(f *report.Finding) error {
	replacement := f.Replacement
	f.Replacement, f.Replaces = "", ""
	if replacement == "" {
		return nil
	}
	old, ok := c.linesOf(*f)
	if !ok || f.Unverified || c.Excluded(f.File) {
		return errors.New("its lines are not in the file")
	}
	replacement, ok = indentLike(old, replacement)
	lines := c.Lines(f.File)
	switch {
	case len(old) > longestReplacement || len(replacement) > longestReplacement:
		return errors.New("it is too long")
	case strings.Contains(replacement, mask.Mark) || c.Mask.Any(old) != old:
		return errors.New("its lines hold a secret")
	case !isPlainText(old) || !isPlainText(replacement) || !isASCII(replacement) && !utf8.ValidString(strings.Join(lines, "")):
		return errors.New("it involves invisible characters, or an encoding other than UTF-8")
	case !ok || !changesOnlyTheQuote(old, replacement, f.Evidence):
		return errors.New("it does not fit the quoted lines")
	case replacement == old:
		return errors.New("it changes nothing")
	}
	after := slices.Concat(lines[:f.LineStart-1], []string{replacement}, lines[max(f.LineEnd, f.LineStart):])
	if !c.index().Parses(f.File, []byte(joinLines(lines)+"\n"), []byte(joinLines(after)+"\n")) {
		return errors.New("the file would not parse")
	}
	f.Replacement, f.Replaces = replacement, old
	return nil
}

// DropStaleReplacement removes a replacement whose finding is now on other lines than it was made for.
func (c *Code) DropStaleReplacement(f *report.Finding) {
	if f.Replacement == "" {
		return
	}
	if now, ok := c.linesOf(*f); !ok || now != f.Replaces {
		f.Replacement, f.Replaces = "", ""
	}
}

// linesOf returns a finding's lines in the head, if it has them all.
func (c *Code) linesOf(f report.Finding) (text string, ok bool) {
	lines, last := c.Lines(f.File), max(f.LineEnd, f.LineStart)
	if f.LineStart < 1 || last > len(lines) {
		return "", false
	}
	return joinLines(lines[f.LineStart-1 : last]), true
}

// joinLines takes lines with any ending or none, and puts a line feed between them.
func joinLines(lines []string) string {
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = strings.TrimRight(line, "\r\n")
	}
	return strings.Join(plain, "\n")
}

// indentLike restores the indentation that models leave off a single line. For several lines it is
// not ok, since they may all have lost it, or only the first.
func indentLike(old, replacement string) (indented string, ok bool) {
	indent := old[:len(old)-len(strings.TrimLeft(old, " \t"))]
	if indent == "" || strings.ContainsAny(replacement[:1], " \t\n") {
		return replacement, true
	}
	return indent + replacement, !strings.Contains(replacement, "\n")
}

// changesOnlyTheQuote reports whether the quote is in the old lines, and the replacement keeps all
// that is around it. A model that miscounts lines, or rewrites only its quote, would delete code.
func changesOnlyTheQuote(old, replacement, evidence string) bool {
	var asGiven, asMeant strings.Builder
	for _, forms := range quoted(evidence) {
		asGiven.WriteString(forms[0])
		asMeant.WriteString(forms[1])
	}
	old, replacement = squeeze(old), squeeze(replacement)
	return slices.ContainsFunc([]string{asGiven.String(), asMeant.String()}, func(quote string) bool {
		before, after, found := strings.Cut(old, quote)
		rest, keepsStart := strings.CutPrefix(replacement, before)
		return quote != "" && found && keepsStart && strings.HasSuffix(rest, after)
	})
}

// isPlainText is false for text that a lens is not shown as it is.
func isPlainText(text string) bool {
	text = strings.ReplaceAll(text, "\n", "")
	return lenses.Visible(text) == text && !strings.Contains(text, "<U+")
}

func isASCII(text string) bool { return len(text) == utf8.RuneCountInString(text) }
