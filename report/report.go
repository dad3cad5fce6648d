// Package report defines the document that a review stores, its JSON Schema,
// and the merging of findings. Every output format is rendered from a [Report].
package report

import (
	"slices"
	"time"
)

// A Report is the whole result of one review, or the plan of a dry run.
type Report struct {
	SchemaVersion int     `json:"schema_version"`
	ID            string  `json:"id"`
	DryRun        bool    `json:"dry_run,omitempty"`
	Verdict       Verdict `json:"verdict,omitempty"`
	Gate          Gate    `json:"gate,omitzero"`

	// Failure is why the review as a whole ended early, if it did.
	Failure string `json:"failure,omitempty"`

	Change     Change    `json:"change"`
	Scope      Scope     `json:"scope"`
	Automatic  bool      `json:"automatic"` // started by declaring work done, not by hand
	Profile    string    `json:"profile,omitempty"`
	Model      string    `json:"model"` // NoModel if only the built-in rules ran
	Effort     string    `json:"effort,omitempty"`
	StartedAt  time.Time `json:"started_at"`
	DurationMS int64     `json:"duration_ms"`

	Findings []Finding `json:"findings"`
	// Folded has new minor remarks on lines that their lens had already passed.
	Folded    []Finding `json:"folded,omitempty"`
	Order     *Order    `json:"order,omitempty"`
	Regions   []Region  `json:"regions,omitempty"`
	Questions []string  `json:"questions,omitempty"`
	Waivers   []Waiver  `json:"waivers,omitempty"`
	Since     *Since    `json:"since,omitempty"`
	Tally     Tally     `json:"tally"`
	Files     []File    `json:"files"`
	Lenses    []Lens    `json:"lenses"`
	// Imports has the other tools whose results this review took in.
	Imports []Import `json:"imports,omitempty"`
	// Lookups are what lenses asked to see, for the answers that this review rests on.
	Lookups  []Lookup `json:"lookups,omitempty"`
	Plan     Plan     `json:"plan"`
	Usage    Usage    `json:"usage"`
	Warnings []string `json:"warnings"`

	// Tracked is every finding of the change so far, as this review left it. It is nil
	// in a dry run, in a review that ended before it had read anything, and in a
	// report from before findings were tracked.
	Tracked []TrackedFinding `json:"tracked,omitzero"`
}

// Names with a fixed meaning in a report.
const (
	NoModel       = "none"      // the model of a review that ran only the built-in rules
	RulesLens     = "rules"     // credited with what the built-in rules find
	SynthesisLens = "synthesis" // looks across batches
	CheckLens     = "check"     // tries to refute a blocker
)

// A Verdict is a review's one-word result.
type Verdict string

// The verdicts. Only a review, never a model, says Failed.
const (
	Clean      Verdict = "clean"
	NeedsWork  Verdict = "needs_work"
	NeedsHuman Verdict = "needs_human"
	Failed     Verdict = "failed"
)

// Change says what was reviewed.
type Change struct {
	Repository  string `json:"repository"`
	Branch      string `json:"branch"`
	PullRequest int    `json:"pull_request,omitempty"`
	// BaseBranch is what the pull request merges into, and so where the review's config and house rules came from.
	BaseBranch string   `json:"base_branch,omitempty"`
	Source     string   `json:"source"` // unstaged, staged, range, work, worktree or patch
	Base       string   `json:"base,omitempty"`
	Head       string   `json:"head,omitempty"`
	Commits    []string `json:"commits,omitempty"`
	Content    string   `json:"content"`         // identifies what the change does
	State      string   `json:"state,omitempty"` // identifies the tree that it leads to
	// Aside marks a patch or an old range: filed with the branch, but not its work.
	Aside bool `json:"aside,omitempty"`
}

// Scope lists what a review left out, because it was told to or because git does not track it.
type Scope struct {
	Paths     []string `json:"paths,omitempty"`     // the paths it was narrowed to
	Region    string   `json:"region,omitempty"`    // the region that those paths came from
	LeftOut   []string `json:"left_out,omitempty"`  // changed files outside those paths
	Untracked []string `json:"untracked,omitempty"` // files that git does not know
}

// A File is one row of the ledger.
type File struct {
	Path    string     `json:"path"`
	OldPath string     `json:"old_path,omitempty"`
	Kind    string     `json:"kind"`
	Added   int        `json:"added"`
	Deleted int        `json:"deleted"`
	Status  FileStatus `json:"status"`
	Reason  string     `json:"reason"`
	// ReadBy and FailedBy list the lenses that did and did not read it all.
	ReadBy   []string `json:"read_by,omitempty"`
	FailedBy []string `json:"failed_by,omitempty"`
	ReusedBy []string `json:"reused_by,omitempty"` // those of ReadBy that read it in an earlier review
	BaseBlob string   `json:"base_blob,omitempty"`
	Digest   string   `json:"digest"`

	// Policy names the policy by path that the file got, if any. Needs lists the lenses that
	// must read it, and is set only in a project that has such policies.
	Policy string   `json:"policy,omitempty"`
	Needs  []string `json:"needs,omitempty"`
	// BlockAt is the least severity that holds the gate here. Empty means High.
	BlockAt Severity `json:"block_at,omitempty"`
	// Unlisted is the worst severity among its findings that were filtered or dropped.
	Unlisted Severity `json:"unlisted,omitempty"`
}

// A FileStatus is the one state in which a changed file ends.
type FileStatus string

// The states of a file.
const (
	FileReviewed FileStatus = "reviewed"
	FileReused   FileStatus = "reused"
	FileSkipped  FileStatus = "skipped"
	FileFailed   FileStatus = "failed"
	FilePlanned  FileStatus = "planned"
)

// Count returns how many files are in a state.
func (r *Report) Count(status FileStatus) int {
	n := 0
	for _, f := range r.Files {
		if f.Status == status {
			n++
		}
	}
	return n
}

// Blockers returns the findings that held the gate when the report was written.
func (r *Report) Blockers() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.Holds() })
}

// Since compares the change's findings with what an earlier review left open: the
// last one from the same base, or else the last one.
type Since struct {
	Review string   `json:"review"`
	New    []string `json:"new,omitempty"` // ids
	Open   []string `json:"open,omitempty"`
	// Fixed lists what the lenses that found it, reading again, no longer report.
	Fixed []Fixed `json:"fixed,omitempty"`
	// Withdrawn lists what they no longer report although its code is as it was.
	Withdrawn []Fixed `json:"withdrawn,omitempty"`
}

// Fixed names a finding of an earlier review.
type Fixed struct {
	ID    string `json:"id"`
	File  string `json:"file"`
	Title string `json:"title"`
}

// A Lens records whether one lens succeeded.
type Lens struct {
	ID     string     `json:"id"`
	Status LensStatus `json:"status"`
	Error  string     `json:"error"`
	// Model is set if the lens has its own, and Fallback if that model stood in.
	Model    string `json:"model,omitempty"`
	Fallback string `json:"fallback,omitempty"`
}

// A Lookup is one use of a read-only tool: read, read_old, search or symbol.
type Lookup struct {
	Tool  string `json:"tool"`
	Path  string `json:"path,omitempty"`
	Query string `json:"query,omitempty"`
	Line  int    `json:"line,omitempty"`
	// Lenses are those that were shown its result.
	Lenses []string `json:"lenses"`
}

// A LensStatus says whether a lens read all that it was given.
type LensStatus string

// The states of a lens.
const (
	LensOK      LensStatus = "ok"
	LensFailed  LensStatus = "failed"
	LensPlanned LensStatus = "planned"
)

// A Plan is what a review set out to do, worked out before any call.
type Plan struct {
	Batches     []Batch `json:"batches"`
	Calls       int     `json:"calls"`
	InputTokens int     `json:"input_tokens"`
	MaxCostUSD  float64 `json:"max_cost_usd"`
	// LikelyCostUSD allows for the provider's cache, and for answers of the usual length.
	LikelyCostUSD float64 `json:"likely_cost_usd,omitempty"`
	// LikelyFromReviews is how many earlier reviews gave that length. With 0, it is assumed.
	LikelyFromReviews int `json:"likely_from_reviews,omitempty"`
	// LeastCapUSD is the lowest spend cap that admits the review.
	LeastCapUSD float64  `json:"least_cap_usd,omitempty"`
	Priced      bool     `json:"priced"` // false if no price is known, and costs read 0
	CallTokens  int      `json:"call_tokens"`
	TokenMargin float64  `json:"token_margin"`
	Envelope    Envelope `json:"envelope"`
}

// A Batch is the files of one call, and the size of its largest prompt.
type Batch struct {
	Files  []string `json:"files"`
	Tokens int      `json:"tokens"`
	// Lenses lists the lenses that read the batch. It is set only if the others have read these files before.
	Lenses []string `json:"lenses,omitempty"`
}

// An Envelope bounds a whole review. Zero means no bound.
type Envelope struct {
	InputTokens   int `json:"input_tokens,omitempty"`
	ResponseBytes int `json:"response_bytes,omitempty"`
	WallSeconds   int `json:"wall_seconds,omitempty"`
}

// Usage is what a review consumed, retries and restatements included.
type Usage struct {
	Calls             int     `json:"calls"`
	InputTokens       int     `json:"input_tokens"`
	CachedInputTokens int     `json:"cached_input_tokens"`
	CacheWriteTokens  int     `json:"cache_write_tokens"`
	OutputTokens      int     `json:"output_tokens"`
	CostUSD           float64 `json:"cost_usd"`
	Estimated         bool    `json:"estimated"` // some of it is our count, not the server's
	// CostUnknown is set if a model with no known price was called. CostUSD leaves its calls out.
	CostUnknown bool `json:"cost_unknown,omitempty"`
	// ResumedUSD is the part of the cost that earlier attempts at the same job paid.
	ResumedUSD float64 `json:"resumed_usd,omitempty"`
}
