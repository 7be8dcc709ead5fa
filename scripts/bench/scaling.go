//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// growth is one way for an input to be large.
type growth struct {
	name     string
	size     int
	exitCode int
	// files returns the sources of size n, before or after the change.
	files func(n int, changed bool) []string
}

func choose(changed bool, before, after string) string {
	if changed {
		return after
	}
	return before
}

func lines(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i) + "\n")
	}
	return b.String()
}

// number steps over the field numbers that protobuf keeps for itself.
func number(i int) int { return 20_000 + i }

// linked is types that each refer to some others, all renamed by the change.
func linked(n int, changed bool, steps ...int) []string {
	name := choose(changed, "Old", "New")
	return []string{"service S { rpc Get(" + name + "0) returns (" + name + "0); }\n" + lines(n, func(i int) string {
		return fmt.Sprintf("message %s%d { %s}", name, i, lines(len(steps), func(j int) string {
			return fmt.Sprintf("%s%d f%d = %d;", name, (i*steps[j]+j+1)%n, j, j+1)
		}))
	})}
}

var growths = []growth{
	{"files", 2_000, 1, func(n int, changed bool) []string {
		files := []string{"message M0 { " + choose(changed, "int32", "sint32") + " x = 1; }"}
		for i := 1; i < n; i++ {
			files = append(files, fmt.Sprintf(`import "f%d.proto"; message M%d { M%[1]d previous = 1; string id = 2; }`, i-1, i))
		}
		return files
	}},
	{"fields in one message", 20_000, 1, func(n int, changed bool) []string {
		return []string{"message M {\n" + choose(changed, "int32", "sint32") + " x = 1;\n" + lines(n, func(i int) string { return fmt.Sprintf("string f%d = %d;", i, number(i)) }) + "}"}
	}},
	{"values in one enum", 20_000, 1, func(n int, changed bool) []string {
		return []string{"message M { E e = 1; } enum E {\nZERO = 0; ONE = " + choose(changed, "1", "2") + ";\n" + lines(n, func(i int) string { return fmt.Sprintf("V%d = %d;", i, number(i)) }) + "}"}
	}},
	{"a chain of renamed types", 10_000, 0, func(n int, changed bool) []string { return linked(n, changed, 1) }},
	{"densely recursive renamed types", 2_000, 0, func(n int, changed bool) []string { return linked(n, changed, 1, 3, 7, 11, 13, 17, 19, 23, 29, 31) }},
	{"findings", 10_000, 1, func(n int, changed bool) []string {
		return []string{lines(n/10, func(i int) string {
			return fmt.Sprintf("service S%d { rpc Get(M%[1]d) returns (M%[1]d); } message M%[1]d { %s}", i, lines(10, func(j int) string {
				return fmt.Sprintf("%s f%d = %d;", choose(changed, "int32", "sint32"), j, j+1)
			}))
		})}
	}},
	{"findings in one message", 10_000, 1, func(n int, changed bool) []string {
		return []string{"message M {\n" + lines(n, func(i int) string {
			return fmt.Sprintf("%s f%d = %d;", choose(changed, "int32", "sint32"), i, number(i))
		}) + "}"}
	}},
}

func (b bench) scaling() error {
	fmt.Println("| Growth | Size | Time | At ten times | Ratio | Memory | At ten times | Ratio |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- |")
	for i, g := range growths {
		var jobs []func(int) (cost, error)
		for _, n := range []int{g.size, 10 * g.size} {
			dir := filepath.Join(b.scratch, fmt.Sprint("growth", i, "-", n))
			for _, changed := range []bool{false, true} {
				if err := writeSources(filepath.Join(dir, choose(changed, "old", "new")), g.files(n, changed)); err != nil {
					return err
				}
			}
			jobs = append(jobs, func(int) (cost, error) {
				return b.measure(dir, g.exitCode, b.wirefreeze, "diff", "old", "new", "--no-cache")
			})
		}
		costs, err := b.inTurn(jobs...)
		if err != nil {
			return err
		}
		small, large := costs[0], costs[1]
		fmt.Printf("| %s | %d | %.2f s | %.2f s | %.1f | %.0f MiB | %.0f MiB | %.1f |\n", g.name, g.size,
			small.time.Seconds(), large.time.Seconds(), large.time.Seconds()/small.time.Seconds(), small.mib, large.mib, large.mib/small.mib)
	}
	return nil
}

func writeSources(dir string, files []string) error {
	err := os.MkdirAll(dir, 0o777)
	for i := 0; i < len(files) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("f%d.proto", i)), []byte("syntax = \"proto3\";\npackage big;\n"+files[i]), 0o666)
	}
	return err
}
