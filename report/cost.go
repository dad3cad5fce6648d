package report

// CostUnknown reports whether the review called a model whose price is not known,
// or ended without a record of its calls. Usage.CostUSD is then only a part of its cost, and may be 0.
func (r *Report) CostUnknown() bool {
	// A report from before Usage.CostUnknown says so only in its plan.
	unpriced := !r.Plan.Priced && r.Usage.Calls > 0 && r.Usage.CostUSD == 0
	// The report of a review that died is only the outline that it started with.
	unrecorded := r.Failure != "" && r.Model != NoModel && r.Plan.CallTokens == 0
	return r.Usage.CostUnknown || unpriced || unrecorded
}
