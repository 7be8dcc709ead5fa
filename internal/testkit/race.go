//go:build race

package testkit

// RaceDetector is whether the tests run under -race, which makes the largest
// corpus too slow for some of them.
const RaceDetector = true
