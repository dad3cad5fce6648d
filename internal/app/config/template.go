package config

import _ "embed"

// Template is the commented file that lensgate init writes.
//
//go:embed template.yml
var Template string
