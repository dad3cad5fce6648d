package comments

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// A mark is the hidden first line of all that lensgate posts, by which a later run knows it
// again. Marks stay on pull requests, so a field may be added but not changed.
type mark struct {
	Kind kind `json:"-"`
	// Scope tells apart several lensgates that post under one login.
	Scope string `json:"scope"`

	// Of a finding: enough to know it when the store is lost, and what its thread says now.
	ID       string          `json:"id,omitempty"`
	Severity report.Severity `json:"severity,omitempty"`
	Title    string          `json:"title,omitempty"`
	Anchor   string          `json:"anchor,omitempty"`
	Lenses   []string        `json:"lenses,omitempty"`
	State    State           `json:"state,omitempty"`
	Why      string          `json:"why,omitempty"` // a digest
	// Former has the findings that the thread was about before this one, oldest first.
	Former []former `json:"former,omitempty"`
	// Unsettled is set while the thread has yet to be resolved, or opened again.
	Unsettled bool `json:"unsettled,omitempty"`

	// Of a review: its commit, whether the reading was partial, and the findings past its limit.
	Head    string   `json:"head,omitempty"`
	Partial bool     `json:"partial,omitempty"`
	Left    []string `json:"left,omitempty"`

	// Key identifies a review, or the comment that a reply is to.
	Key string `json:"key,omitempty"`
	// Keys identify the drafts that a person's comment is made of.
	Keys []string `json:"keys,omitempty"`
}

// A former finding is the one that a thread's remarks are about, up to the one with the id Until.
type former struct {
	ID    string `json:"id"`
	Until int64  `json:"until"`
}

type kind string

const (
	findingMark kind = "finding"
	reviewMark  kind = "review"
	summaryMark kind = "summary"
	replyMark   kind = "reply"
	// sentMark is the last line of what a person sent, and not the first.
	sentMark kind = "sent"

	markOpen, markClose = "<!-- lensgate:", " -->"
)

// on returns a text with the mark before it.
func (m mark) on(text string) string {
	data, _ := json.Marshal(m) // plain values cannot fail
	return markOpen + string(m.Kind) + " " + base64.StdEncoding.EncodeToString(data) + markClose + "\n\n" + text
}

// readMark reads only the very start of a body, where no quoted or generated text can be.
func readMark(body string) (m mark, text string, ok bool) {
	line, text, _ := strings.Cut(body, "\n")
	inner, opens := strings.CutPrefix(strings.TrimSpace(line), markOpen)
	name, packed, _ := strings.Cut(strings.TrimSuffix(inner, markClose), " ")
	data, err := base64.StdEncoding.DecodeString(packed)
	if !opens || err != nil || json.Unmarshal(data, &m) != nil {
		return mark{}, "", false
	}
	m.Kind = kind(name)
	return m, strings.TrimSpace(text), true
}
