package gitlab

import (
	"encoding/json"
	"regexp"
	"strings"
)

// quickAction matches a line such as "/merge" or "/assign @someone", which GitLab carries out
// with the rights of whoever posts it. Any word counts, since each release adds some.
var quickAction = regexp.MustCompile(`(?m)^[\s\v]*/\pL[\pL\pN_-]*([\s\v]|$)`)

// withoutQuickActions puts a zero-width space before the slash of each such line. It does so in
// fenced code too, since versions of GitLab differ over where a fence ends.
func withoutQuickActions(text string) string {
	// GitLab drops these before it looks for actions, so they could hide one.
	text = strings.NewReplacer("\r", "", "\x00", "").Replace(text)
	escaped := quickAction.ReplaceAllStringFunc(text, func(start string) string {
		if strings.EqualFold(strings.TrimSpace(start), "/lensgate") { // a person's command, sent from the console
			return start
		}
		return strings.Replace(start, "/", escapedSlash, 1)
	})
	if escaped == text {
		return text
	}
	return withoutAlteredSuggestions(escaped)
}

const escapedSlash = "\u200B/"

// fenceStart has a fence's indentation, its marks and its info string.
var fenceStart = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})([^`\n]*)$")

// withoutAlteredSuggestions makes plain code of each suggestion that has an escaped line,
// since applying it would commit the zero-width space.
func withoutAlteredSuggestions(text string) string {
	lines := strings.Split(text, "\n")
	var fence []string // the one that is open
	var start int
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence == nil:
			fence = fenceStart.FindStringSubmatch(line)
			start = i
		case strings.HasPrefix(trimmed, fence[2]) && strings.Trim(trimmed, fence[2]) == "":
			fence = nil
		case strings.HasPrefix(trimmed, escapedSlash) && strings.HasPrefix(strings.TrimSpace(fence[3]), "suggestion"):
			lines[start] = fence[1] + fence[2]
		}
	}
	return strings.Join(lines, "\n")
}

// encodeWithoutQuickActions returns a request's body as JSON.
// Every request passes through here, so that no caller can forget.
func encodeWithoutQuickActions(body any) ([]byte, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	for _, name := range []string{"body", "note", "description"} { // all that GitLab reads as Markdown
		var text string
		if json.Unmarshal(fields[name], &text) == nil {
			fields[name], _ = json.Marshal(withoutQuickActions(text)) // a string cannot fail
		}
	}
	return json.Marshal(fields)
}
