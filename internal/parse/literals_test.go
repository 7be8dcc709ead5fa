package parse_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomDigits(r *rand.Rand, count int) string {
	var digits strings.Builder
	for range count {
		digits.WriteString(pick(r, "0", strconv.Itoa(r.IntN(10)), strconv.Itoa(r.IntN(10))))
	}
	return digits.String()
}

// randomNumber returns a literal without a sign, in any spelling that protoc takes for a float.
func randomNumber(r *rand.Rand) string {
	whole := strconv.Itoa(1+r.IntN(9)) + randomDigits(r, r.IntN(25))
	fraction := "." + randomDigits(r, 1+r.IntN(25))
	// Some exponents are within a float's range, and some pass a double's.
	size := r.IntN([]int{50, 50, 350}[r.IntN(3)])
	exponent := pick(r, "e", "E") + pick(r, "", "+", "-", "-0") + strconv.Itoa(size)
	switch r.IntN(6) {
	case 0:
		return fmt.Sprintf(pick(r, "%d", "%#x", "%#X", "%#o"), r.Uint64()>>r.IntN(64))
	case 1:
		return nearlyHalfway(r)
	case 2:
		return pick(r, whole, whole[:1], whole+".") + pick(r, "", exponent, exponent)
	}
	return pick(r, "", "0", whole, whole[:1]) + fraction + pick(r, "", exponent, exponent)
}

// nearlyHalfway returns a number between two floats, where rounding twice shows.
func nearlyHalfway(r *rand.Rand) string {
	low := math.Float32frombits(r.Uint32N(math.Float32bits(math.MaxFloat32)))
	high := math.Nextafter32(low, math.MaxFloat32)
	return strconv.FormatFloat((float64(low)+float64(high))/2, 'e', 14+r.IntN(10), 64)
}

// randomFloats returns the same 10,000 literals on every run.
func randomFloats() []string {
	r := rand.New(rand.NewPCG(1, 2))
	literals := make([]string, 10_000)
	for i := range literals {
		literals[i] = pick(r, "", "-") + randomNumber(r)
	}
	return literals
}

// withDefaults returns a file whose message p.M has a field for each literal, in order.
func withDefaults(kind shape.Kind, literals []string) string {
	var text strings.Builder
	for i, literal := range literals {
		fmt.Fprintf(&text, "optional %s f%d = %d [default = %s];\n", kind, i, i+1, literal)
	}
	return proto2 + "message M {\n" + text.String() + "}"
}

func wantProtocsDefaults(t *testing.T, kind shape.Kind, literals []string) {
	t.Helper()
	text := withDefaults(kind, literals)
	ours := testkit.Compile(t, text).Messages["p.M"].Fields
	theirs := protoc(t, text).Messages["p.M"].Fields
	for i, literal := range literals {
		if ours[i].Default != theirs[i].Default {
			t.Errorf("the %s %s is %q, and for protoc %q", kind, literal, ours[i].Default, theirs[i].Default)
		}
	}
}

func TestRandomFloatsHaveProtocsValues(t *testing.T) {
	testkit.NeedProtoc(t)
	wantProtocsDefaults(t, shape.Double, randomFloats())
	wantProtocsDefaults(t, shape.Float, randomFloats())
}

// nearestDouble works a literal's value out with fractions, so it shares nothing with strconv.
func nearestDouble(t *testing.T, literal string) float64 {
	t.Helper()
	unsigned, isNegative := strings.CutPrefix(literal, "-")
	exact := new(big.Rat)
	if whole, ok := new(big.Int).SetString(unsigned, 0); ok {
		exact.SetInt(whole)
	} else if _, ok := exact.SetString(unsigned); !ok {
		t.Fatalf("%s is no number", literal)
	}
	nearest, _ := exact.Float64()
	if isNegative {
		return -nearest
	}
	return nearest
}

func TestRandomFloatsRoundThroughTheNearestDouble(t *testing.T) {
	literals := randomFloats()
	for _, kind := range []shape.Kind{shape.Double, shape.Float} {
		fields := testkit.Compile(t, withDefaults(kind, literals)).Messages["p.M"].Fields
		for i, literal := range literals {
			want := nearestDouble(t, literal)
			if kind == shape.Float {
				narrowed, _ := big.NewFloat(want).Float32()
				want = float64(narrowed)
			}
			got, err := strconv.ParseFloat(fields[i].DefaultText(), kind.Bits())
			if err != nil || math.Float64bits(got) != math.Float64bits(want) {
				t.Errorf("the %s %s is %s, want %v", kind, literal, fields[i].DefaultText(), want)
			}
		}
	}
}

func TestRandomStringsHaveProtocsValues(t *testing.T) {
	testkit.NeedProtoc(t)
	pieces := strings.Fields(`
		a 7 8 F é # // /* ; } \a \b \f \n \r \t \v \\ \? \' \" \0 \12 \377 \777 \x4 \xfF
		\u00e9 \uFFFD \ud83d \ude00 \U0000d83d \U0000de00 \U0001F600 \U00110000`)
	pieces = append(pieces, " ", "\t", "\r", "\xe9", "\uFFFD")
	r := rand.New(rand.NewPCG(3, 4))
	literals := make([]string, 2000)
	for i := range literals {
		for range 1 + r.IntN(3) {
			quote := pick(r, `"`, `'`)
			literals[i] += quote
			for range r.IntN(5) {
				literals[i] += pick(r, pieces...)
			}
			literals[i] += quote + pick(r, "", "", " ", "/* ' */", "// \"\n")
		}
	}
	wantProtocsDefaults(t, shape.Bytes, literals)
	wantProtocsDefaults(t, shape.String, literals)
}
