package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// directionControls are the embeddings, overrides and isolates. The plain marks
// (U+200E, U+200F) are left out: right-to-left text needs them, and they cannot
// move code.
const directionControls = "\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069"

// findDirectionControls finds the controls that could disguise code. Those that only set the direction
// of some words inside a string or a comment are how Arabic and Hebrew are written.
func findDirectionControls(f *diff.File) []report.Finding {
	var findings []report.Finding
	for _, h := range f.Hunks {
		if !strings.Contains(h.Body, "\xE2") { // each of them starts with this byte
			continue
		}
		for line := range h.Lines() {
			i := strings.IndexAny(line.Text, directionControls)
			if i < 0 || line.Op != '+' {
				continue
			}
			spans, balanced := directedSpans(line.Text)
			reverses := slices.ContainsFunc(spans, directedSpan.reversesLetters)
			inTranslation := isTranslation(f.Path) && !reverses
			hasRightToLeft := strings.ContainsFunc(line.Text, isRightToLeft)
			isSuspect := func(s directedSpan) bool { return s.crossesSyntax() || s.isRightToLeft() && !hasRightToLeft }
			isHarmless := !reverses && !slices.ContainsFunc(spans, isSuspect)
			if balanced && (inTranslation || isHarmless) {
				continue
			}
			control, _ := utf8.DecodeRuneInString(line.Text[i:])
			findings = append(findings, placeOnLine(f, line, directionFinding(control, inTranslation)))
		}
	}
	return findings
}

func directionFinding(control rune, inTranslation bool) report.Finding {
	if inTranslation {
		return report.Finding{
			Severity: report.Low, Category: "correctness",
			Title:      fmt.Sprintf("A direction mark (%U) has no partner on its line", control),
			Detail:     "Unless another line closes it, it also turns the text that a program shows after this message.",
			Suggestion: "Close an embedding with U+202C, and an isolate with U+2069.",
		}
	}
	return report.Finding{
		Severity: report.High, Category: "security",
		Title: fmt.Sprintf("An invisible character (%U) changes the direction of the text", control),
		Detail: "An editor shows this line in another order than a compiler reads it, " +
			"so it can do something other than what a reader sees.",
		Suggestion: "Remove the character, or write it as an escape sequence.",
	}
}

// A directedSpan is the text that one control applies to.
type directedSpan struct {
	control bidi.Class
	text    string
	// before and after are the rest of its line.
	before, after string
}

// directedSpans returns the spans of a line, and whether each is closed in order by its own kind of control.
func directedSpans(line string) (spans []directedSpan, balanced bool) {
	const mostSpans = 200 // past any message, and it bounds the work for a line
	var open []directedSpan
	balanced = true
	for i, r := range line {
		if !strings.ContainsRune(directionControls, r) {
			continue
		}
		rest := line[i+len(string(r)):]
		class := classOf(r)
		switch {
		case len(spans)+len(open) > mostSpans:
			return []directedSpan{{control: bidi.RLO, text: line}}, false
		case class != bidi.PDF && class != bidi.PDI:
			open = append(open, directedSpan{control: class, text: rest, before: line[:i]})
		case len(open) == 0 || open[len(open)-1].isIsolate() != (class == bidi.PDI):
			balanced = false
		default:
			last := open[len(open)-1]
			last.text, last.after = last.text[:len(last.text)-len(line[i:])], rest
			spans, open = append(spans, last), open[:len(open)-1]
		}
	}
	return append(spans, open...), balanced && len(open) == 0
}

func (s directedSpan) isIsolate() bool {
	return s.control == bidi.LRI || s.control == bidi.RLI || s.control == bidi.FSI
}

func (s directedSpan) isRightToLeft() bool {
	return s.control == bidi.RLE || s.control == bidi.RLI || s.control == bidi.RLO
}

// reversesLetters reports whether the span shows "nimda" as "admin".
func (s directedSpan) reversesLetters() bool {
	readsLeftToRight := func(r rune) bool { return classOf(r) == bidi.L || unicode.IsDigit(r) }
	return s.control == bidi.RLO && strings.ContainsFunc(s.text, readsLeftToRight)
}

var (
	// harmless is an escaped character, the slashes of an address, a placeholder that is only a name,
	// a character's name in HTML, or a bare tag that styles words.
	harmless = regexp.MustCompile(`\\.|https?://|[$#]\{[\w.]+\}|&#?\w+;|</?(b|i|u|em|strong|small|span|bdi|br) ?/?>`)
	// delimiter starts or ends a string, a comment, a tag or a statement in some language.
	delimiter = regexp.MustCompile("[\"'`#;<>\r\u0085\u2028\u2029]|//|/\\*|\\*/|\\(\\*|\\*\\)|--|\\]\\]|\\$[({]")
	// punctuation is those delimiters that sentences have, and that mean nothing inside a string.
	punctuation = regexp.MustCompile(`; |#\d| -- `)
	// abbreviation is a quotation mark between two letters, as Hebrew writes acronyms and foreign sounds.
	abbreviation = regexp.MustCompile(`\p{Hebrew}['"]\p{Hebrew}`)
)

// crossesSyntax reports whether the span may reach out of its string or comment, and so move code.
func (s directedSpan) crossesSyntax() bool {
	text := harmless.ReplaceAllString(s.text, " ")
	if !delimiter.MatchString(text) {
		return false
	}
	quote := openQuote(s.before)
	if quote == 0 || !strings.ContainsRune(s.after, quote) || strings.ContainsRune(text, quote) {
		return true
	}
	// One line cannot prove that this is a string, so only what a sentence needs is let through.
	isSentence := strings.ContainsFunc(text, isRightToLeft)
	return !isSentence || delimiter.MatchString(punctuation.ReplaceAllString(abbreviation.ReplaceAllString(text, " "), " "))
}

// openQuote returns the quotation mark of a string that is still open at the end of some code, or 0.
func openQuote(code string) (quote rune) {
	escaped := false
	for _, r := range code {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\'' || r == '`'):
			quote = r
		}
	}
	return quote
}

func classOf(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func isRightToLeft(r rune) bool {
	return unicode.IsLetter(r) && (classOf(r) == bidi.R || classOf(r) == bidi.AL)
}

var (
	catalogue = regexp.MustCompile(`(?i)\.(pot?|xlf|xliff|strings|stringsdict|xcstrings|arb|ftl|srt|vtt)$`)
	// localised is a file of data or prose with the code of a right-to-left language in its path.
	localised = regexp.MustCompile(`(^|[/._-])(ar|he|iw|fa|ur|ps|yi|dv|ug|sd|ckb)([/._-].*)?` +
		`\.(json|xml|resx|resw|ya?ml|properties|md|txt)$`)
)

func isTranslation(file string) bool {
	return catalogue.MatchString(file) || localised.MatchString(file)
}
