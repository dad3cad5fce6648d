package report

// An Order is the order in which to read a change's hunks. No model has a part in it.
type Order struct {
	Groups []Group    `json:"groups"`
	Count  OrderCount `json:"count"`
}

// OrderCount shows that an order is whole.
type OrderCount struct {
	Hunks  int `json:"hunks"`
	Placed int `json:"placed"`
	// NoHunk names the changed files that have no text to read.
	NoHunk []string `json:"no_hunk,omitempty"`
}

// A Group is hunks that are linked by the symbols that they define and use.
type Group struct {
	Kind  GroupKind `json:"kind"`
	Title string    `json:"title"`
	Steps []Step    `json:"steps"`
}

// A GroupKind says what a group's hunks have in common.
type GroupKind string

// The kinds of group, in the order in which they come.
const (
	Linked    GroupKind = "linked"
	Generated GroupKind = "generated"
	Unranked  GroupKind = "unranked"
)

// A Step is hunks to be read together. Steps are numbered from 1 through the whole order.
type Step struct {
	Number     int         `json:"number"`
	Hunks      []Placement `json:"hunks"`
	Signatures []Signature `json:"signatures,omitempty"`
}

// A Placement is a hunk, and one sentence on what put it there. Its lines are those
// of the new file, or of the old one if it was deleted.
type Placement struct {
	File      string `json:"file"`
	LineStart int    `json:"line_start"`
	LineEnd   int    `json:"line_end"`
	// Index is the hunk's place in its file's diff, from 0.
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

// A Signature is a declaration that a change adds, alters or removes.
type Signature struct {
	Symbol string `json:"symbol"`
	Now    string `json:"now,omitempty"`
	Was    string `json:"was,omitempty"`
}
