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
	return quickAction.ReplaceAllStringFunc(text, func(start string) string {
		if strings.EqualFold(strings.TrimSpace(start), "/lensgate") { // a person's command, sent from the console
			return start
		}
		return strings.Replace(start, "/", "\u200B/", 1)
	})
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
