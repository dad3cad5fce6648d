// Package stories tests the history of findings against an independent model of its rules.
// It has only tests. A story is a random series of edits, reviews and decisions, played
// through the real pipeline, journal and gate, over trees and a store in memory.
//
//	go test ./internal/testkit/stories -rapid.checks=10000 -timeout 0
//	scripts/break-rules   # each rule, broken on purpose, must fail it
package stories
