package report

import "time"

// A Region is a part of a change that can be reviewed and signed off alone. Each
// changed file is in exactly one.
type Region struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Tier     string    `json:"tier"`
	Summary  string    `json:"summary,omitempty"`
	Files    []string  `json:"files"`
	Snippets []Snippet `json:"snippets,omitempty"`
	// Hash identifies what the change does to Files.
	Hash string `json:"region_hash"`

	Owner   string   `json:"owner,omitempty"`
	OwnerBy string   `json:"owner_set_by,omitempty"`
	SignOff *SignOff `json:"sign_off,omitempty"`
}

// OtherChanges is the id of the region of the files that nobody claimed.
const OtherChanges = "other-changes"

// A Snippet points at lines of a changed file, which may be another region's.
type Snippet struct {
	File      string `json:"file"`
	LineStart int    `json:"line_start"`
	LineEnd   int    `json:"line_end"`
	Note      string `json:"note,omitempty"`
}

// A SignOff is a person's approval of a region's content.
type SignOff struct {
	By    string    `json:"by,omitempty"` // empty where nobody was signed in
	At    time.Time `json:"at"`
	Hash  string    `json:"region_hash"`
	Stale bool      `json:"stale"`
}

// ApplyRegions records the regions, and puts each finding in that of its file.
func (r *Report) ApplyRegions(regions []Region) {
	byFile := map[string]string{}
	for _, region := range regions {
		for _, file := range region.Files {
			byFile[file] = region.ID
		}
	}
	r.Regions = regions
	for i, f := range r.Findings {
		r.Findings[i].Region = byFile[f.File]
	}
}
