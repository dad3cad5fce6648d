package report

import "encoding/json"

// A TrackedFinding is a finding with what has become of it over a change's reviews.
type TrackedFinding struct {
	// Finding is at its present place. Its Check is set only while all the code that
	// the check read is unchanged.
	Finding Finding `json:"finding"`
	Status  Status  `json:"status"`
	// HasBlocked is set if it is a blocker on any version of its code.
	HasBlocked bool `json:"has_blocked,omitempty"`
	// Review is the last review that reported it.
	Review string `json:"review,omitempty"`
	// Automatic is set if only automatic reviews have listed it.
	Automatic bool `json:"automatic,omitempty"`
	// Awaiting names who has yet to look at it on this content: lenses, or [CheckLens].
	Awaiting []string `json:"awaiting,omitempty"`
	// History is what later reviews need in order to follow it. Store it as it is.
	History json.RawMessage `json:"history,omitempty"`
}

// A Status says what has become of a finding.
type Status string

// The statuses. A waived or refuted finding is still open. Any other can open again,
// if its code returns.
const (
	StatusOpen  Status = "open"
	StatusFixed Status = "fixed"
	// StatusWithdrawn is for a minor finding that is no longer reported, though its code is as it was.
	StatusWithdrawn Status = "withdrawn"
	// StatusAbsent is for a finding whose code is no part of this content.
	StatusAbsent Status = "absent"
)
