package explain

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/lenses"
)

// A reply is what a model said in one turn of either task.
type reply struct {
	Summary, Answer string
	Lookups         []lenses.Lookup
}

func (r reply) text() string { return strings.TrimSpace(cmp.Or(r.Summary, r.Answer)) }

var (
	// An unclosed block of reasoning runs to the end.
	reasoning = regexp.MustCompile(`(?s)^\s*<think(ing)?>.*?(</think(ing)?>|$)`)
	ourObject = regexp.MustCompile(`(?i)\{\s*"(summary|answer|lookups)"`)
	anyObject = regexp.MustCompile("^(```json\\s*)?[{\\[]")
)

// readReply takes the object that was asked for from among any prose. A model that
// ignored the schema and wrote plain sentences has answered too; broken JSON is no answer.
func readReply(text string) reply {
	text = strings.TrimSpace(reasoning.ReplaceAllString(text, ""))
	start := 0
	if !strings.HasPrefix(text, "{") {
		found := ourObject.FindStringIndex(text)
		switch {
		case found != nil:
			start = found[0]
		case !anyObject.MatchString(text) && text != "null":
			return reply{Answer: text}
		}
	}
	var r reply
	if json.NewDecoder(strings.NewReader(text[start:])).Decode(&r) != nil {
		return reply{}
	}
	return r
}
