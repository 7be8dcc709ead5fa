//go:build !race

package testkit

// RaceDetector is whether the tests run under -race.
const RaceDetector = false
