package render

import (
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/report"
)

var (
	codeSpan = regexp.MustCompile("`[^`]+`")
	// activeSyntax is what must be escaped even inside a code span, in case a forge does not take it for one.
	activeSyntax = regexp.MustCompile(`(?i)[@#\\]|<[a-z/!?]|&\w+;|\]\(|!\[|://|www\.|gh-\d`)
	// botCommand is a line that a bot may act on, whether or not it is in a fence.
	botCommand = regexp.MustCompile(`(?m)^\s*/[A-Za-z]`)
)

// CommentText is [MarkdownText] for a comment, where `names` read better as code.
func CommentText(text string) string {
	text = prose(text)
	var b strings.Builder
	end := 0
	for _, span := range codeSpan.FindAllStringIndex(text, -1) {
		touchesTick := strings.HasSuffix(text[:span[0]], "`") || strings.HasPrefix(text[span[1]:], "`")
		code := text[span[0]:span[1]]
		if !touchesTick && !activeSyntax.MatchString(code) {
			b.WriteString(escapeMarkdown(text[end:span[0]]) + code)
			end = span[1]
		}
	}
	return escapeLineStart(b.String() + escapeMarkdown(text[end:]))
}

// CommentProse is [CommentText] for several paragraphs, which may have fenced code between them.
func CommentProse(text string) string {
	var blocks []string
	for _, part := range splitAtFences(text, false) {
		if part.Code {
			blocks = append(blocks, commentCode(part.Text))
			continue
		}
		var lines []string
		for line := range strings.Lines(part.Text) {
			lines = append(lines, CommentText(line))
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return strings.TrimSpace(strings.Join(blocks, "\n\n"))
}

// commentCode is a fenced block, with no line that passes for a command.
func commentCode(code string) string {
	block := fence(exactLines(code))
	return strings.TrimSpace(botCommand.ReplaceAllStringFunc(block, func(start string) string {
		return strings.Replace(start, "/", "\u200B/", 1)
	}))
}

// clip cuts a model's text, so that a comment has a known greatest size.
func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// Escaping can make a text fourteen times as long, and these keep a finding under 60,000 bytes even then.
const (
	longestTitle       = 300
	longestDetail      = 1500
	longestFix         = 1000
	longestReplacement = 1500
	longestSuggestion  = 4500 // which is not escaped
)

// FindingTitle is a finding's severity and title, in bold.
func FindingTitle(f report.Finding) string {
	return "**" + CommentText(string(f.Severity)+": "+clip(f.Title, longestTitle)) + "**"
}

// FindingComment explains a finding. suggestion is the info string by which the forge knows a suggested
// edit. If it is not "", the finding's replacement can be applied with one click.
func FindingComment(f report.Finding, suggestion string) string {
	blocks := []string{FindingTitle(f)}
	if f.Detail != "" {
		blocks = append(blocks, CommentText(clip(f.Detail, longestDetail)))
	}
	for i, part := range FixParts(clip(f.Suggestion, longestFix)) {
		label := ""
		if i == 0 {
			label = "**Fix:** "
		}
		if part.Code {
			blocks = append(blocks, strings.TrimSpace(label+"\n\n"+commentCode(part.Text)))
		} else {
			blocks = append(blocks, label+CommentText(part.Text))
		}
	}
	code := f.Replacement
	switch {
	case code == "":
	case suggestion != "" && canSuggest(code):
		blocks = append(blocks, strings.TrimSpace(fenceAs(suggestion, []string{code})))
	default:
		place := MarkdownText(clip(Place(f), longestTitle))
		blocks = append(blocks, "In place of "+place+":", commentCode(clip(code, longestReplacement)))
	}
	return strings.Join(blocks, "\n\n")
}

// canSuggest reports whether code may be posted byte for byte: a click must commit what was seen.
func canSuggest(code string) bool {
	isHidden := func(r rune) bool { return r != '\n' && r != '\t' && isInvisible(r) }
	hasHiddenText := strings.ContainsFunc(strings.ReplaceAll(code, "\r\n", "\n"), isHidden)
	hasMaskedSecret := strings.Contains(code, "[MASKED-SECRET]")
	return len(code) <= longestSuggestion && !hasHiddenText && !hasMaskedSecret && !botCommand.MatchString(code)
}
