package journal

import (
	"fmt"

	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/report"
)

// Declared files a walkthrough. With no groups, it withdraws the last one.
type Declared struct {
	Stamp
	Source string // identifies the walkthrough's text
	Groups []regions.Group
}

// Kind implements [Event].
func (Declared) Kind() string { return "walkthrough" }

// Describe implements [Event].
func (e Declared) Describe() string {
	return phrase(fmt.Sprintf("walkthrough of %d group(s) filed", len(e.Groups)), e.By, "")
}

func (e *Declared) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Source, &c.Content)
	link(c, &e.Groups, &c.Groups)
}

func (e Declared) apply(s *State) {
	s.Regions.Groups = e.Groups
	s.Regions.Source = e.Source
	s.Regions.Refusal = ""
}

// Oversized says that a walkthrough was refused for its size. The one before it stands.
type Oversized struct {
	Stamp
	Source  string // as in [Declared]
	Refusal string
}

// Kind implements [Event].
func (Oversized) Kind() string { return "walkthrough_refused" }

// Describe implements [Event].
func (e Oversized) Describe() string { return "walkthrough refused: " + e.Refusal }

func (e *Oversized) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Source, &c.Content)
	link(c, &e.Refusal, &c.Text)
}

func (e Oversized) apply(s *State) {
	s.Regions.Source = e.Source
	s.Regions.Refusal = e.Refusal
}

// A Mark is what the events about one region share.
type Mark struct {
	Stamp
	Region string
	Text   string // the name, the owner or a remark
}

// A RegionEvent is [Named], [Owned], [SignedOff] or [Unsigned].
type RegionEvent interface {
	Event
	Marked() Mark
}

// Marked implements [RegionEvent].
func (m Mark) Marked() Mark { return m }

func (m *Mark) bind(c codec) {
	m.Stamp.bind(c)
	link(c, &m.Region, &c.Region)
	link(c, &m.Text, &c.Text)
}

func (m Mark) describe(what string) string { return phrase("region "+m.Region+" "+what, m.By, m.Text) }

// Named gives a region a name.
type Named struct{ Mark }

// Kind implements [Event].
func (Named) Kind() string { return "region_named" }

// Describe implements [Event].
func (e Named) Describe() string { return e.describe("named") }

func (e Named) apply(s *State) {
	marks := s.Regions.Marks[e.Region]
	marks.Name = e.Text
	s.Regions.Marks[e.Region] = marks
}

// Owned gives a region an owner.
type Owned struct{ Mark }

// Kind implements [Event].
func (Owned) Kind() string { return "region_owned" }

// Describe implements [Event].
func (e Owned) Describe() string { return e.describe("given an owner") }

func (e Owned) apply(s *State) {
	marks := s.Regions.Marks[e.Region]
	marks.Owner = e.Text
	marks.OwnerBy = e.By
	s.Regions.Marks[e.Region] = marks
}

// SignedOff accepts a region's present content.
type SignedOff struct {
	Mark
	Hash string
}

// Kind implements [Event].
func (SignedOff) Kind() string { return "sign_off" }

// Describe implements [Event].
func (e SignedOff) Describe() string { return e.describe("signed off") }

func (e *SignedOff) bind(c codec) {
	e.Mark.bind(c)
	link(c, &e.Hash, &c.Content)
}

func (e SignedOff) apply(s *State) {
	marks := s.Regions.Marks[e.Region]
	marks.SignOff = &report.SignOff{By: e.By, At: e.At, Hash: e.Hash}
	s.Regions.Marks[e.Region] = marks
}

// Unsigned takes a sign-off back.
type Unsigned struct{ Mark }

// Kind implements [Event].
func (Unsigned) Kind() string { return "unsign" }

// Describe implements [Event].
func (e Unsigned) Describe() string { return e.describe("unsigned") }

func (e Unsigned) apply(s *State) {
	marks := s.Regions.Marks[e.Region]
	marks.SignOff = nil
	s.Regions.Marks[e.Region] = marks
}
