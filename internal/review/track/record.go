package track

import (
	"slices"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A record is one tracked finding.
type record struct {
	report.TrackedFinding
	history

	reportedBy     []string // the lenses that reported it in this review
	reportedAfresh bool     // one of those reports is not from a reused answer
	listed         bool     // it is in [Review.Findings], and not only in Rechecked
	wordedNow      bool     // Finding has this review's wording
}

// history is stored in a tracked finding's History.
type history struct {
	Version   int          `json:"version"`
	Sightings []*sighting  `json:"sightings"` // oldest first
	Check     *storedCheck `json:"check,omitempty"`
	// Pinned has the place of a waiver that does not record enough of it. See [tracker.pinWaiver].
	Pinned *pinnedWaiver `json:"pinned,omitempty"`
	// Withdrawn is set if a minor finding was dropped, though its code was as before.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

const historyVersion = 1

// A sighting is one version of the code that a finding was reported on.
type sighting struct {
	File string `json:"file,omitempty"`
	// FormerNames are those that File has had, through renames only.
	FormerNames []string      `json:"former_names,omitempty"`
	Line        int           `json:"line,omitempty"`
	Anchor      report.Anchor `json:"anchor"`
	// Before and After identify the anchor's lines above and below, to find an edited place by.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// FileCopies counts the anchor in the whole file, and LineCopies its own lines in its scope.
	FileCopies int `json:"file_copies,omitempty"`
	LineCopies int `json:"line_copies,omitempty"`
	// Read is the anchor of a finding that names no file: the digest of each file that its call read.
	Read map[string]string `json:"read,omitempty"`

	// The digests of the file on both sides, and of what a lens was shown of it.
	Head  string `json:"head,omitempty"`
	Base  string `json:"base,omitempty"`
	Shown string `json:"shown,omitempty"`
	// Heads has every Head on which it was reported.
	Heads checksums `json:"heads,omitempty"`
	// WasOutsideDiff is set if it was ever a defect while the change left its file alone.
	// Taking back a later edit of that file then does not make it absent.
	WasOutsideDiff bool `json:"was_outside_diff,omitempty"`
	// HadCopy is set if another of the change's files had the same text as its own.
	HadCopy bool `json:"had_copy,omitempty"`
	// Seen lists the contents on which a lens reported it. No reading of those clears it.
	Seen []contentID `json:"seen,omitempty"`
	// Pairs has each pair of neighbouring lines near it. Together with versions, it shows
	// later which edits have been made since, and so could be the fix.
	Pairs checksums `json:"pairs,omitempty"`
	versions
	// VersionsID identifies versions. Sightings with the same one store it only once.
	VersionsID string `json:"versions_id,omitempty"`
	// Replaced has the lines of the file's base that the change had taken out.
	Replaced checksums `json:"replaced,omitempty"`

	Claims []*claim `json:"claims,omitempty"`

	presence      presence // in the present code
	lightlyEdited bool     // see [tracker.isLightlyEdited]
}

// versions is the names and the digests of a change's files.
type versions struct {
	Names    checksums `json:"names,omitempty"`
	Versions checksums `json:"versions,omitempty"`
}

// A contentID has the first characters of a change's Content, which identifies its diff,
// and of its State, which identifies the files that it ends in.
type contentID struct {
	Content string `json:"content,omitempty"`
	State   string `json:"state,omitempty"`
}

// A claim is one reviewer's report that a sighting is a defect. A reviewer has at most
// one claim that blocks and one that does not.
type claim struct {
	report.Origin
	// EarlierAnswers made the blocking claims of the same defect that this one replaced. They may still be reused.
	EarlierAnswers []string `json:"earlier_answers,omitempty"`
	// Asked is the last content on which its reviewer was shown it.
	Asked   contentID  `json:"asked,omitzero"`
	Cleared *clearance `json:"cleared,omitempty"`
	// Made is the content on which a model made a claim that did not block then.
	Made   contentID     `json:"made,omitzero"`
	Linted linterHistory `json:"linted,omitzero"`

	blocks   bool // by the present policy
	repeated bool // this review has made the claim anew
	reused   bool // this review has reused the answer that made the claim
}

// answers returns the ids of the answers that made a claim, oldest first.
func (c *claim) answers() []string {
	if c.Answer == "" {
		return nil
	}
	return append(slices.Clone(c.EarlierAnswers), c.Answer)
}

// answersToKeep bounds what a claim hands on to the one that replaces it. The first answer is kept,
// since it is the likeliest to be of another file, and so to be reused through all edits of the claim's own.
func (c *claim) answersToKeep() []string {
	const most = 50
	all := c.answers()
	if len(all) > most {
		return slices.Delete(all, 1, 2)
	}
	return all
}

// A clearance is what cleared a claim, and so what must stay true for it to stay cleared.
type clearance struct {
	// Remains is set if only the lines next to the claim's own had changed. It is the code as it was then.
	Remains *report.Anchor `json:"remains,omitempty"`
	// Base, if set, is the only base for which it counts, since the diff that the lens
	// read may have lacked the edit.
	Base *string `json:"base,omitempty"`

	// Fix is set instead if the lens said that the claim is resolved.
	Fix *fix `json:"fix,omitempty"`
}

// linesWereGone reports whether a claim was cleared with none of its own lines left.
func (c *clearance) linesWereGone() bool { return c != nil && c.Fix == nil && c.Remains == nil }

// wasRefuted reports whether the last second check refuted a record, whether or not that still holds.
func (r *record) wasRefuted() bool { return r.Check != nil && r.Check.Result == report.Refuted }

// A storedCheck is a second check, with all that it read.
type storedCheck struct {
	report.Check
	Lookups []lenses.Lookup `json:"lookups,omitempty"`
	Digest  string          `json:"digest"`
}

// A pinnedWaiver is the place and the severity that a waiver of the first release is taken to cover.
type pinnedWaiver struct {
	Place    string          `json:"place"` // of the waiver that it stands in for
	File     string          `json:"file,omitempty"`
	Anchor   report.Anchor   `json:"anchor"`
	Severity report.Severity `json:"severity,omitempty"`
}

func (t *tracker) contentID() contentID { return newContentID(t.Content, t.State) }

func newContentID(content, state string) contentID {
	const length = 16
	return contentID{content[:min(len(content), length)], state[:min(len(state), length)]}
}

// sameTree reports whether an earlier content ended in the same files as this one.
func (t *tracker) sameTree(then contentID) bool {
	return then.State != "" && then.State == t.contentID().State
}

// sameContent is like sameTree, but also accepts the same diff on another base, as after a rebase.
// It does not for uncommitted edits, since the same edits may follow other commits.
func (t *tracker) sameContent(then contentID) bool {
	if t.Uncommitted && then.State != "" && t.State != "" {
		return t.sameTree(then)
	}
	sameDiff := then.Content != "" && then.Content == t.contentID().Content
	return t.sameTree(then) || sameDiff
}

// markSeen records that a sighting is a defect on the present content.
func (t *tracker) markSeen(s *sighting) {
	const maxSeen = 50
	if !slices.Contains(s.Seen, t.contentID()) {
		s.Seen = append(s.Seen[max(len(s.Seen)-maxSeen+1, 0):], t.contentID())
	}
}

func (s *sighting) blocks() bool {
	return slices.ContainsFunc(s.Claims, func(c *claim) bool { return c.blocks })
}

// claimedBy reports whether one of a finding's reviewers has a claim here.
func (t *tracker) claimedBy(s *sighting, f report.Finding) bool {
	return slices.ContainsFunc(s.Claims, func(c *claim) bool {
		return slices.Contains(f.Lenses, c.Name) || slices.Contains(f.Lenses, t.owner(c))
	})
}

// isWorse reports whether a is more severe than b. Any severity is worse than none.
func isWorse(a, b report.Severity) bool {
	all := report.Severities()
	return slices.Contains(all, a) && (!slices.Contains(all, b) || slices.Index(all, a) < slices.Index(all, b))
}
