package render

import "strings"

// A FixPart is a sentence of a suggested fix, or a block of its code. It is not yet inert.
type FixPart struct {
	Text string
	Code bool
}

// FixParts divides a suggested fix. What it fences is code. With no fence, one line is
// a sentence, and several are code, whose line breaks and indentation matter.
func FixParts(fix string) []FixPart { return splitAtFences(fix, true) }

// DetailParts divides a finding's detail. Only what it fences is code.
func DetailParts(detail string) []FixPart { return splitAtFences(detail, false) }

// splitAtFences divides a text into fenced code and what lies between. With guess, text outside
// the fences is code too if it looks like code.
func splitAtFences(text string, guess bool) []FixPart {
	var parts []FixPart
	var lines []string
	add := func(code bool) {
		part := trimBlankLines(lines)
		if part != "" {
			parts = append(parts, FixPart{Text: part, Code: code})
		}
		lines = nil
	}
	open := "" // the fence of the block that is being read
	hasFence := false
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		info := strings.TrimLeft(bare, "`")
		ticks := strings.TrimSuffix(bare, info)
		switch {
		case open == "" && len(ticks) >= 3 && !strings.ContainsAny(info, "` "):
			add(guess && isIndented(lines))
			open, hasFence = ticks, true
		case open != "" && info == "" && len(ticks) >= len(open):
			add(true)
			open = ""
		default:
			lines = append(lines, strings.TrimRight(line, " \t\r\n"))
		}
	}
	if hasFence {
		add(open != "" || guess && isIndented(lines))
	} else {
		add(guess && strings.Contains(trimBlankLines(lines), "\n"))
	}
	return parts
}

func trimBlankLines(lines []string) string { return strings.Trim(strings.Join(lines, "\n"), "\n") }

func isIndented(lines []string) bool {
	text := trimBlankLines(lines)
	return strings.Contains(text, "\n ") || strings.Contains(text, "\n\t")
}

// ExactCode is [Inert] for code that may be copied: it keeps the tabs that indent a line.
func ExactCode(code string) string { return strings.Join(exactLines(code), "\n") }

// exactLines is [CodeLines] for code that may be copied: it keeps the tabs that indent a line.
func exactLines(code string) []string {
	var lines []string
	for line := range strings.Lines(code) {
		rest := strings.TrimLeft(line, " \t")
		lines = append(lines, strings.TrimSuffix(line, rest)+strings.Join(CodeLines(rest), ""))
	}
	return lines
}

// markdownFix returns a fix after its label, as paragraphs and fenced blocks. sentence
// makes a sentence inert.
func markdownFix(label, fix string, sentence func(string) string) string {
	text := ""
	for i, part := range FixParts(fix) {
		switch {
		case i == 0 && part.Code:
			text += label + "\n\n" + fence(exactLines(part.Text)) + "\n"
		case i == 0:
			text += label + " " + sentence(part.Text) + "\n\n"
		case part.Code:
			text += fence(exactLines(part.Text)) + "\n"
		default:
			text += sentence(part.Text) + "\n\n"
		}
	}
	return text
}

// RemarkFix returns a fix for a remark that a person will edit and send, with its code fenced.
func RemarkFix(fix string) string { return strings.TrimSpace(markdownFix("", fix, prose)) }

// plainFix returns a fix as lines of plain text.
func plainFix(fix string) []string {
	var lines []string
	for _, part := range FixParts(fix) {
		if part.Code {
			lines = append(lines, exactLines(part.Text)...)
		} else {
			lines = append(lines, prose(part.Text))
		}
	}
	return lines
}

// FixLabel returns "Fix:" and a space, or a line break if the fix starts with code.
func FixLabel(fix string) string {
	parts := FixParts(fix)
	if len(parts) > 0 && parts[0].Code {
		return "Fix:\n"
	}
	return "Fix: "
}
