package report

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// A Waiver releases one finding, at one place.
type Waiver struct {
	Finding string `json:"finding"`
	Title   string `json:"title"`
	File    string `json:"file,omitempty"`
	Anchor  Anchor `json:"anchor,omitzero"`
	// Severity is the most that it covers. The first release did not record it.
	Severity Severity  `json:"severity,omitempty"`
	Reason   string    `json:"reason"`
	By       string    `json:"by"`
	At       time.Time `json:"at"`
	Until    time.Time `json:"until,omitzero"`
}

// InForce reports whether the waiver has not yet expired.
func (w Waiver) InForce(now time.Time) bool { return w.Until.IsZero() || now.Before(w.Until) }

// Place identifies what was waived: the code, and the severity.
func (w Waiver) Place() string {
	a := w.Anchor
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %s %s %d %s", w.File, a.Digest, a.Around, a.Scope, a.Copies, w.Severity))
	return fmt.Sprintf("%x", sum[:8])
}

// Covers reports whether the waiver releases a finding at the given time.
func (w Waiver) Covers(f Finding, now time.Time) bool {
	if w.Finding != f.ID || !w.InForce(now) || f.LapsedWaiver == w.Place() {
		return false
	}
	return w.Severity == "" || f.Severity.rank() >= w.Severity.rank()
}

// ApplyWaivers records the waivers that are in force, and marks the findings that they cover.
func (r *Report) ApplyWaivers(waivers []Waiver, now time.Time) {
	r.Waivers = slices.DeleteFunc(slices.Clone(waivers), func(w Waiver) bool { return !w.InForce(now) })
	for i, f := range r.Findings {
		r.Findings[i].Waived = slices.ContainsFunc(r.Waivers, func(w Waiver) bool { return w.Covers(f, now) })
	}
}
