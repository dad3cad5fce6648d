// Package pipeline runs a review in four stages: collect the diff, take the
// project context, review, and generate the report.
//
// [NewPlan] does the first two and works out every call without making one.
// [Plan.Run] does the rest. [Subject] prepares a decision without a review.
package pipeline

import (
	"context"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Request says what to review, and how.
type Request struct {
	ID string
	// Change names the change in the report. The pipeline adds what it collects.
	Change    report.Change
	Automatic bool
	Warnings  []string // the caller's own, to be kept in the report

	Source  Source
	Paths   []string // files, folders or globs, from the root; empty for all
	Exclude []string
	// Untrusted is set when the change's author is not the one running the review.
	Untrusted bool

	// HouseRules is the tree that AGENTS.md and the like are read from, and for an
	// untrusted change .gitattributes too. If nil, it is the change's base.
	HouseRules diff.Tree
	// ConfigFile is a config file in a subfolder that is in force, and so is not warned of as ignored.
	ConfigFile   string
	Instructions []Instruction
	// Notes, such as the change's description, are shown to the lenses with the commit
	// messages. Guidance is what people have decided, and is shown in the same way.
	// When Guidance changes, every file is read again.
	Notes, Guidance []string

	// Disputes has the author's objections to earlier findings, by id.
	Disputes map[string]string

	// Regions, if set, divides the changed files. With ByRegion no batch spans two
	// regions, and each is read with its stated intent. Region names the one whose
	// files Paths lists.
	Regions  func(files []report.File) []report.Region
	ByRegion bool
	Region   string

	// SARIF has other tools' results. Those on changed lines become findings.
	SARIF []SARIF

	Index Index // may be nil
	// Memory, if set, keeps answers, so that what has been read is not read again
	// unless Fresh is set. Job names work that several runs may share: what an
	// earlier one of them paid for counts as this review's own.
	Memory Memory
	Fresh  bool
	Job    string

	Rules   Rules
	Profile string
	Lenses  []lenses.Lens // empty for a review by Rules alone
	Model   ModelInfo
	Budget  Budget
	// LensModels has the models of lenses, synthesis and the check that do not use
	// Model. Fallback, if set, takes over a call that its own model fails.
	LensModels map[string]ModelInfo
	Fallback   *ModelInfo
	// LensesByPath has each file read only by those of Lenses that Policy needs for it.
	LensesByPath bool
	// Together has the lenses that use one model read a batch in one call.
	Together bool
	// Concurrency is how many calls may be under way at once; 0 means one.
	Concurrency int
	// WarmCache has a batch's other calls wait for its first, which fills the provider's cache.
	WarmCache bool
	// SecondCheck gives each blocker to a fresh call that tries to refute it.
	SecondCheck bool
	MinSeverity report.Severity

	Policy  gate.Policy
	History gate.History

	Progress func(Event) // may be nil; never called concurrently
}

// An Instruction is guidance that applies when a changed file matches one of Paths.
type Instruction struct {
	Paths []string
	Text  string
}

// ModelInfo is what planning needs to know about a model.
type ModelInfo struct {
	Name, Effort string
	Window       int
	AnswerTokens int
	Price        *batching.Price // nil if unknown
	// TokenMargin is added to every count, 0.3 for 30%, to allow for a tokenizer
	// other than the one we count with.
	TokenMargin float64

	// LeastAnswerTokens, if set, is how far AnswerTokens may be lowered so that a
	// review fits its spend cap, or a prompt the window.
	LeastAnswerTokens int
	// CacheWritePrice is the charge for writing to the provider's cache, in US dollars
	// per million tokens. 0 means that of any input.
	CacheWritePrice float64
	// LeastCachedTokens is the shortest prefix that the provider caches, or 0 if it is
	// not known to cache any.
	LeastCachedTokens int
	// LikelyAnswerTokens is the usual length of an answer, reasoning included, or 0 if
	// that is not known.
	LikelyAnswerTokens int
	// LikelyFromReviews is how many earlier reviews LikelyAnswerTokens is the mean of.
	// With 0, that figure is an assumption.
	LikelyFromReviews int
	// Variant tells apart models that go by one name. Stored answers are reused only for
	// the same one. It is stored only in digests.
	Variant string
}

// A Budget bounds a review.
type Budget struct {
	batching.Limits
	WallTime      time.Duration // 0 for no limit
	CallTokens    int
	ContextTokens int
	RelatedTokens int // the most related code in one call
	// Split cuts a file that cannot fit the window, instead of refusing it.
	Split bool
}

// A Source produces the change.
type Source interface {
	// Collect passes each file section to visit as it is read, with the base tree
	// if there is one, in the manner of [diff.Parse].
	Collect(ctx context.Context, visit func(base diff.Tree, f *diff.File) error) (*diff.Change, error)
}

// Rules are the checks that need no model. Whatever they are, the secrets that lensgate's
// own rules know are masked too.
type Rules interface {
	// Check returns what it finds in the added lines, and the secrets anywhere in
	// the hunks. The pipeline masks those in all that it sends and stores.
	Check(ctx context.Context, files []*diff.File) (findings []report.Finding, secrets []string, err error)
	// Secrets returns the secrets in any other text.
	Secrets(text string) []string
}

// A Memory keeps the answers given about one change.
type Memory interface {
	// Recall returns what has been kept, oldest first. It may have forgotten any of it.
	Recall(ctx context.Context) ([][]byte, error)
	// Keep may be called concurrently.
	Keep(ctx context.Context, record []byte) error
}

// A Store keeps reports.
type Store interface {
	Save(ctx context.Context, r *report.Report) error
}

// An Event is a step of progress. Only one of Stage, Detail and Warning is set.
type Event struct {
	Stage   Stage
	Detail  string
	Warning string
	// Done is set from the stage [ReviewIssues] on.
	Done Done
}

// Done says how far a review's calls have come.
type Done struct {
	// Calls can exceed PlannedCalls, since it counts lookups, retries and second checks too.
	Calls, PlannedCalls int
	CostUSD             float64
	// CostUnknown is set if CostUSD leaves out a model with no known price.
	CostUnknown bool
}

// A Stage is one of the four steps of a review.
type Stage int

// The stages, in order.
const (
	CollectDiff Stage = iota + 1
	ProjectContext
	ReviewIssues
	GenerateReport
)

// String returns the stage's label.
func (s Stage) String() string {
	switch s {
	case CollectDiff:
		return "Collect diff"
	case ProjectContext:
		return "Project context"
	case ReviewIssues:
		return "Review issues"
	case GenerateReport:
		return "Generate report"
	}
	return ""
}
