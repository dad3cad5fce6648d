package report

// An Import accounts for every result of one tool in one SARIF file:
// Results = Kept + Elsewhere + Suppressed + Unplaced.
type Import struct {
	Tool    string `json:"tool"`
	File    string `json:"file"`
	Results int    `json:"results"`
	// Kept counts those on changed lines. They go on to be merged and filtered as any finding is.
	Kept int `json:"kept"`
	// Elsewhere counts those on other lines, or in files that the review did not read.
	Elsewhere int `json:"elsewhere"`
	// Suppressed counts those that the tool itself marks as suppressed, passed or gone.
	Suppressed int `json:"suppressed"`
	// Unplaced counts those that are in no file of the repository. A warning names them.
	Unplaced int `json:"unplaced"`
}
