package project

// Rules returns the house rules for the changed files, whole and not masked.
func Rules(in Input) ([]Rule, error) {
	rules, _, err := houseRules(in)
	return rules, err
}
