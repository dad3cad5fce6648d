package evidence

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/internal/review/decode"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// longestReplacement bounds a replacement and the lines that it replaces, in bytes.
const longestReplacement = 4000

var (
	// placeholder is what a model writes in place of an empty replacement.
	placeholder = regexp.MustCompile(`(?i)^(n/a|none|null|-+|\.\.\.|…)\.?$`)
	// markup is a code fence, code in backticks, or a line as the diff shows it.
	markup = regexp.MustCompile("(?m)^\\s*```|\\A\\s*`.*`\\z|^(\\d+[+ ]|[+-])\\s")
)

// VerifyReplacement keeps a finding's replacement only if it is safe to offer, and records the lines
// that it replaces. Otherwise it removes the replacement and says why. The quote must have been verified.
func (c *Code) VerifyReplacement(f *report.Finding) error {
	replacement := f.Replacement
	f.Replacement, f.Replaces = "", ""
	if replacement == "" || placeholder.MatchString(replacement) {
		return nil
	}
	// Models often give only the first line of a longer quote.
	fixed := *f
	fixed.LineEnd = max(f.LineEnd, f.LineStart+strings.Count(strings.TrimSpace(f.Evidence), "\n"))
	old, ok := c.linesOf(fixed)
	if !ok || f.Unverified || c.Excluded(f.File) {
		return errors.New("its lines are not in the file")
	}
	if markup.MatchString(replacement) && !markup.MatchString(old) {
		return errors.New("it has a code fence or a diff's marks in it")
	}
	replacement, indentIsCertain := indentLike(old, replacement)
	lines := c.Lines(f.File)
	above, below := lines[:f.LineStart-1], lines[fixed.LineEnd:]
	switch {
	case decode.IsNotebook(f.File):
		return errors.New("a notebook stores its lines in another form")
	case len(old) > longestReplacement || len(replacement) > longestReplacement:
		return errors.New("it is too long")
	case strings.Contains(replacement, mask.Mark) || c.Mask.Any(old+"\n"+replacement) != old+"\n"+replacement:
		return errors.New("its lines hold a secret")
	case !isPlainText(old), !isPlainText(replacement), !isASCII(replacement) && !c.isUnicode(f.File):
		return errors.New("it involves invisible characters, or an encoding other than UTF-8")
	case !indentIsCertain, !changesOnlyTheQuote(old, replacement, f.Evidence), repeatsANeighbour(above, below, old, replacement):
		return errors.New("it does not fit the quoted lines")
	case replacement == old:
		return errors.New("it changes nothing")
	}
	after := slices.Concat(above, []string{replacement}, below)
	if !c.index().Parses(f.File, []byte(joinLines(lines)+"\n"), []byte(joinLines(after)+"\n")) {
		return errors.New("the file would not parse")
	}
	f.Replacement, f.Replaces, f.LineEnd = replacement, old, fixed.LineEnd
	return nil
}

// isUnicode reports whether a file of the head can take any character.
func (c *Code) isUnicode(file string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.Change.File(file); f != nil && f.Encoding != "" && !strings.HasPrefix(f.Encoding, "UTF-") {
		return false
	}
	return c.head.tree != nil && decode.IsUnicode(c.head.tree, file)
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
	isDedent := replacement == old[len(indent):]
	if indent == "" || isDedent || strings.ContainsAny(replacement[:1], " \t\n") {
		return replacement, true
	}
	return indent + replacement, !strings.Contains(replacement, "\n")
}

// changesOnlyTheQuote reports whether the quote is in the old lines, and the replacement keeps all
// that is around it. A model that miscounts lines, or rewrites only its quote, would delete code.
func changesOnlyTheQuote(old, replacement, evidence string) bool {
	var asGiven, asMeant strings.Builder
	for _, forms := range quoteForms(evidence) {
		asGiven.WriteString(forms[0])
		asMeant.WriteString(forms[1])
	}
	return slices.ContainsFunc([]string{asGiven.String(), asMeant.String()}, func(quote string) bool {
		before, after, found := strings.Cut(withoutSpace(old), quote)
		rest, keepsStart := strings.CutPrefix(withoutSpace(replacement), before)
		keepsSurroundings := found && keepsStart && strings.HasSuffix(rest, after)
		return quote != "" && keepsSurroundings && keepsOtherLines(old, replacement, len(before), len(quote))
	})
}

// keepsOtherLines reports whether the lines that have no part of the quote are exactly as they were.
// The quote's start and length are counted without white space.
func keepsOtherLines(old, replacement string, start, length int) bool {
	oldLines, newLines := strings.Split(old, "\n"), strings.Split(replacement, "\n")
	position := 0
	for i, line := range oldLines {
		size := len(withoutSpace(line))
		at := -1 // where the replacement must have this line, if it must
		switch {
		case size > 0 && position+size <= start:
			at = i
		case size > 0 && position >= start+length:
			at = max(i+len(newLines)-len(oldLines), 0)
		}
		if at >= len(newLines) || at >= 0 && newLines[at] != line {
			return false
		}
		position += size
	}
	return true
}

// repeatsANeighbour reports whether a replacement takes in a line next to its own, which would then run twice.
func repeatsANeighbour(above, below []string, old, replacement string) bool {
	neighbours := slices.Concat(above[max(len(above)-1, 0):], below[:min(len(below), 1)])
	oldLines, newLines := strings.Split(old, "\n"), strings.Split(replacement, "\n")
	return slices.ContainsFunc(neighbours, func(line string) bool {
		line = strings.TrimRight(line, "\r\n")
		isAtAnEnd := line == newLines[0] || line == newLines[len(newLines)-1]
		return isAtAnEnd && !slices.Contains(oldLines, line) && strings.Trim(line, " \t(){}[];,") != ""
	})
}

// isPlainText is false for text that a lens is not shown as it is.
func isPlainText(text string) bool {
	text = strings.ReplaceAll(text, "\n", "")
	return lenses.Visible(text) == text && !strings.Contains(text, "<U+")
}

func isASCII(text string) bool { return len(text) == utf8.RuneCountInString(text) }
