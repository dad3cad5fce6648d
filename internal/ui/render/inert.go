package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/lensgate/lensgate/diff"
)

// Inert makes other people's text safe on one line of a terminal or a workflow
// log: control and invisible characters are spelt out, and nothing in it can be
// taken for a workflow command.
func Inert(text string) string {
	var b strings.Builder
	for _, r := range diff.Text(text) {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case isInvisible(r):
			fmt.Fprintf(&b, "<U+%04X>", r)
		default:
			b.WriteRune(r)
		}
	}
	// A workflow command starts its line with "::", or has the older "##[" anywhere in it.
	text = strings.ReplaceAll(b.String(), "##[", "## [")
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

func isInvisible(r rune) bool {
	const joiner, nonJoiner = '\u200D', '\u200C' // needed by emoji and by several scripts
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && r != joiner && r != nonJoiner
}

// prose is Inert for sentences, in which any white space is one space.
func prose(text string) string { return Inert(strings.Join(strings.Fields(text), " ")) }

// CodeLines is Inert for code, a line at a time.
func CodeLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, Inert(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return lines
}

var (
	markdownSyntax = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;",
	)
	// A forge links and notifies on these after it has read the Markdown, so an
	// escape would not do: they are broken with a zero-width space.
	autoLink      = strings.NewReplacer("@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
	issueName     = regexp.MustCompile(`(?i)(gh)(-\d)|(!|&amp;)(\d)`) // GH-1, and GitLab's !1 and &1
	markdownBlock = regexp.MustCompile(`^(\d*)([#+=.)-])`)
)

// MarkdownText is prose that also stays text in Markdown.
func MarkdownText(text string) string { return escapeLineStart(escapeMarkdown(prose(text))) }

func escapeMarkdown(text string) string {
	return issueName.ReplaceAllString(autoLink.Replace(markdownSyntax.Replace(text)), "$1$3&#8203;$2$4")
}

// escapeLineStart keeps a line from opening a block, or passing for a command to a bot.
func escapeLineStart(line string) string {
	if strings.HasPrefix(line, "/") {
		return "&#8203;" + line
	}
	return markdownBlock.ReplaceAllString(line, `$1\$2`)
}

// Fenced puts code in a block that it cannot close.
func Fenced(code string) string { return fence(CodeLines(code)) }

func fence(lines []string) string { return fenceAs("", lines) }

// fenceAs gives the block an info string.
func fenceAs(info string, lines []string) string {
	code, ticks := strings.Join(lines, "\n"), "```"
	for strings.Contains(code, ticks) {
		ticks += "```"
	}
	return ticks + info + "\n" + code + "\n" + ticks + "\n"
}
