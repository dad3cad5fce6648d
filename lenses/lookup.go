package lenses

import (
	"encoding/json"
	"errors"
	"strconv"
)

// A Lookup is one use of a read-only tool.
type Lookup struct {
	Tool  string `json:"tool"`
	Path  string `json:"path,omitempty"`
	Query string `json:"query,omitempty"`
	Line  int    `json:"line,omitempty"`
}

// lookVerdict is the verdict of a reply that asks to see more code.
const lookVerdict = "look"

var errLook = errors.New("it asked to look something up, and gave no answer")

// readLookups reads the lookups of a reply. A single object is accepted in place of a list.
func readLookups(o fields) ([]Lookup, error) {
	var raws []json.RawMessage
	if json.Unmarshal(o["lookups"], &raws) != nil && readFields(o["lookups"]) != nil {
		raws = []json.RawMessage{o["lookups"]}
	}
	if len(raws) == 0 {
		return nil, errors.New("it asked to look, but at nothing")
	}
	var lookups []Lookup
	for _, raw := range raws {
		asked := readFields(raw)
		lookups = append(lookups, Lookup{
			Tool: normalizeWord(asked.text("tool")), Path: asked.text("path"), Query: asked.text("query"), Line: asked.line(),
		})
	}
	return lookups, nil
}

// line returns the number in the member "line", or 0.
func (o fields) line() int {
	n, _ := strconv.Atoi(digits.FindString(o.text("line")))
	return n
}
