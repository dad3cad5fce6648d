package report

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
)

// SchemaVersion is the version of the format that this package writes.
const SchemaVersion = 1

//go:embed report.schema.json
var schema string

// Schema returns the JSON Schema of a [Report].
func Schema() string { return schema }

// MarshalJSON writes an empty list as [] and never as null, so that scripts can
// iterate over every list in the schema.
func (r Report) MarshalJSON() ([]byte, error) {
	type plain Report
	r.Findings = emptyIfNil(r.Findings)
	r.Files = emptyIfNil(r.Files)
	r.Lenses = emptyIfNil(r.Lenses)
	r.Warnings = emptyIfNil(r.Warnings)
	r.Plan.Batches = emptyIfNil(r.Plan.Batches)
	if r.Gate.Decision != "" {
		r.Gate.Reasons = emptyIfNil(r.Gate.Reasons)
	}
	return json.Marshal(plain(r))
}

func emptyIfNil[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}

// Decode reads a stored report.
func Decode(data []byte) (*Report, error) {
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("not a report: %w", err)
	}
	switch {
	case r.SchemaVersion > SchemaVersion:
		return nil, fmt.Errorf("the report has format %d and this lensgate reads up to %d; upgrade lensgate",
			r.SchemaVersion, SchemaVersion)
	case r.SchemaVersion < 1 || r.ID == "" || (r.Verdict == "" && !r.DryRun):
		return nil, errors.New("not a report: it lacks schema_version, id or verdict")
	}
	return &r, nil
}
