package forge

// An Event is the little that matters of what a forge announced. Queued jobs store it.
type Event struct {
	Kind          EventKind `json:"name"`
	Ignored       string    `json:"ignored,omitempty"` // why it calls for nothing
	Repository    string    `json:"repository"`
	DefaultBranch string    `json:"default_branch,omitempty"`

	Number  int      `json:"number,omitempty"` // of the pull request
	Pull    *Pull    `json:"pull,omitempty"`   // as it was then
	Comment *Comment `json:"comment,omitempty"`
	// Blocks has the fenced blocks of the description, as it was when Comment was written.
	Blocks string `json:"blocks,omitempty"`

	Branch      string `json:"branch,omitempty"` // pushed or dispatched to, or queued for
	Head        string `json:"head,omitempty"`
	Before      string `json:"before,omitempty"`       // where the head, or the queue, was
	FirstCommit string `json:"first_commit,omitempty"` // of a push

	// Rerun is set if a person asked for the run of Head to be repeated.
	Rerun bool `json:"rerun,omitempty"`
	// NoSecrets is set if the forge's own CI gives a job for this event no secrets.
	NoSecrets bool `json:"no_secrets,omitempty"`
}

// An EventKind says what happened.
type EventKind string

// The kinds of event. Their values are stored in queued jobs, and so must stay.
const (
	// Pushed is a push to a branch.
	Pushed EventKind = "push"
	// Proposed is a pull request that was opened or changed.
	Proposed EventKind = "pull_request"
	// Queued is a change in a merge queue, on top of the commit Before.
	Queued EventKind = "merge_group"
	// Requested is a review that was asked for by hand.
	Requested EventKind = "workflow_dispatch"
	// Commented is a comment that gives commands.
	Commented EventKind = "issue_comment"
	// Compared asks for a review of Head against Before, and publishes nothing.
	Compared EventKind = "comparison"
)
