package report

// Gate says whether a change may be accepted.
type Gate struct {
	Decision Decision `json:"decision"`
	// Incomplete is set when the gate holds for lack of a whole, current review.
	Incomplete bool `json:"incomplete,omitempty"`
	// Reasons says why it holds, each with its way out, or why it passes.
	Reasons []string `json:"reasons"`
	// Notes says what was passed over: unread files, waivers, overrides.
	Notes []string `json:"notes,omitempty"`

	// Causes is the reasons for a hold in a form for programs, in the same order.
	Causes []Cause `json:"causes,omitempty"`
	// Released lists what would have held, each with what released it.
	Released []Cause `json:"released,omitempty"`
}

// A Decision is the gate's answer.
type Decision string

// The gate's two answers.
const (
	Pass Decision = "pass"
	Hold Decision = "hold"
)

// A Cause is one reason for holding a change, with the ids of what it is about.
type Cause struct {
	Kind       CauseKind `json:"kind"`
	Finding    string    `json:"finding,omitempty"`
	Region     string    `json:"region,omitempty"`
	Review     string    `json:"review,omitempty"`
	ReleasedBy Release   `json:"released_by,omitempty"`
}

// A CauseKind is a kind of [Cause].
type CauseKind string

// The kinds of cause. The last two make a gate incomplete.
const (
	CauseBlocker    CauseKind = "blocker"
	CauseQuestion   CauseKind = "question"
	CauseParked     CauseKind = "parked"
	CauseUnsigned   CauseKind = "unsigned"
	CauseFailed     CauseKind = "failed"
	CauseUnreviewed CauseKind = "unreviewed"
)

// A Release is what lets a change through in spite of a cause.
type Release string

// The releases.
const (
	ByWaiver     Release = "waiver"
	ByRefutation Release = "refutation"
	ByOverride   Release = "override"
	ByNever      Release = "never" // the policy gate: never
)
