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

	reportedBy []string // the lenses of the review at hand
	listed     bool     // among that review's own findings
	wordedNow  bool     // Finding is as that review gave it
}

// history is stored in a tracked finding's History.
type history struct {
	Version   int         `json:"version"`
	Sightings []*sighting `json:"sightings"` // oldest first
	Check     *checked    `json:"check,omitempty"`
	// Pinned stands in for a waiver that does not say enough about its place.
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
	// Seen lists the contents on which a lens reported it. No reading of those clears it.
	Seen []contentID `json:"seen,omitempty"`
	// Pairs has each two neighbouring lines near it. With versions, it shows later which
	// edits a fix can lie in.
	Pairs sums `json:"pairs,omitempty"`
	versions
	// VersionsID identifies versions. Sightings with the same one store it only once.
	VersionsID string `json:"versions_id,omitempty"`
	// Replaced has the lines of the file's base that the change had taken out.
	Replaced sums `json:"replaced,omitempty"`

	Claims []*claim `json:"claims,omitempty"`

	presence  presence // in the present code
	retouched bool     // see [tracker.isRetouched]
}

// versions is the names and the digests of a change's files.
type versions struct {
	Names    sums `json:"names,omitempty"`
	Versions sums `json:"versions,omitempty"`
}

// A contentID is the start of a change's Content and of its State.
type contentID struct {
	Content string `json:"content,omitempty"`
	State   string `json:"state,omitempty"`
}

// A claim is one reviewer's word that a sighting is a defect. A reviewer has at most
// one claim that blocks and one that does not.
type claim struct {
	report.Origin
	// Asked is the last content on which its reviewer was shown it.
	Asked   contentID  `json:"asked,omitzero"`
	Cleared *clearance `json:"cleared,omitempty"`
	// Made is the content on which a model made a claim that did not block then.
	Made   contentID `json:"made,omitzero"`
	Linted linted    `json:"linted,omitzero"`

	blocks   bool // by the present policy
	repeated bool // by the review at hand
	reused   bool // by the review at hand, from the answer that made the claim
}

// A clearance is what cleared a claim, and so what must stay true for it to stay cleared.
type clearance struct {
	// For a claim whose code changed: the code then, if its own lines were still there.
	Remains *report.Anchor `json:"remains,omitempty"`
	// Base, if set, is the only base for which it counts, since the diff that the lens
	// read may have lacked the edit.
	Base *string `json:"base,omitempty"`

	// Fix is set instead if the lens said that the claim is resolved.
	Fix *fix `json:"fix,omitempty"`
}

// linesWereGone reports whether a claim was cleared with none of its own lines left.
func (c *clearance) linesWereGone() bool { return c != nil && c.Fix == nil && c.Remains == nil }

// checked is a second check, with all that it read.
type checked struct {
	report.Check
	Lookups []lenses.Lookup `json:"lookups,omitempty"`
	Digest  string          `json:"digest"`
}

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

// sameContent also allows for a rebase. Uncommitted edits get no such allowance, since
// the same edits may follow other commits.
func (t *tracker) sameContent(then contentID) bool {
	if t.Uncommitted && then.State != "" && t.State != "" {
		return t.sameTree(then)
	}
	return t.sameTree(then) || then.Content != "" && then.Content == t.contentID().Content
}

// see records that a sighting is a defect on the present content.
func (t *tracker) see(s *sighting) {
	const mostSeen = 50
	if !slices.Contains(s.Seen, t.contentID()) {
		s.Seen = append(s.Seen[max(len(s.Seen)-mostSeen+1, 0):], t.contentID())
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

// worse reports whether a is more severe than b. Any severity is worse than none.
func worse(a, b report.Severity) bool {
	all := report.Severities()
	return slices.Contains(all, a) && (!slices.Contains(all, b) || slices.Index(all, a) < slices.Index(all, b))
}
