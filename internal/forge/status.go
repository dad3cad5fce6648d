package forge

import (
	"context"
	"time"
)

// Statuses sets the commit statuses that a protected branch can require.
type Statuses interface {
	// SetStatus replaces the status of the same name. It cuts the text to fit.
	SetStatus(ctx context.Context, commit string, status Status) error
}

// A Status is one named result on a commit.
type Status struct {
	Name  string
	State State
	Text  string
	URL   string // may be ""
}

// A State is how far a status has come. Only Passed lets a merge through.
type State string

// The states of a status.
const (
	Pending State = "pending"
	Passed  State = "success"
	Failed  State = "failure"
)

// A Checker is a forge that also has check runs: results with a page, annotations, and a
// text that only lensgate's own account can write.
type Checker interface {
	// StartCheck shows a check as running on a commit. detailsURL and job may be "".
	StartCheck(ctx context.Context, name, commit, detailsURL, job string) (Check, error)
	// Checks lists a commit's check runs of one name, newest first.
	Checks(ctx context.Context, name, commit string) ([]Check, error)
	// FinishCheck ends a check. finished says whether it did, even if annotations were lost.
	FinishCheck(ctx context.Context, check Check, o Outcome) (finished bool, err error)
}

// A Check is a check run. Ids rise with time.
type Check struct {
	ID      int64
	Name    string
	Commit  string // set only where the id alone does not find it
	App     int64
	Bot     string // the login of its App
	URL     string
	Started time.Time
	Job     string // the queued job that made it, if one did

	Done        bool
	Conclusion  Conclusion
	Title, Text string
}

// An Outcome is how a check ends. Summary and Text must be within the forge's MaxText.
type Outcome struct {
	Conclusion           Conclusion
	Title, Summary, Text string
	Annotations          []Annotation
}

// A Conclusion is a check's result.
type Conclusion string

// The conclusions.
const (
	Success        Conclusion = "success"
	Failure        Conclusion = "failure"
	ActionRequired Conclusion = "action_required"
	Skipped        Conclusion = "skipped"
)

// State returns the final status that lets through what the conclusion does.
func (c Conclusion) State() State {
	if c == Success || c == Skipped {
		return Passed
	}
	return Failed
}

// An Annotation is plain text on lines of the head.
type Annotation struct {
	Path           string
	Start, End     int
	Level          string // failure, warning or notice
	Title, Message string
}
