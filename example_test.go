package wirefreeze_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wirefreeze/wirefreeze"
)

func ExampleCheck() {
	report, err := wirefreeze.Check(context.Background(), ".")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report)
	// Output: Passed: no wire changes.
}

func ExampleDiff() {
	report, err := wirefreeze.Diff(context.Background(), "testdata/example/old", "testdata/example/new")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("passed:", report.Passed)
	for _, f := range report.Findings {
		fmt.Printf("line %d: %s: %s. %s\n", f.Line, f.Verdict, f.Title, f.Remedy)
	}
	// Output:
	// passed: false
	// line 7: breaking: shop.v1.Order.total was renumbered from 2 to 3. Give total number 2 again.
}
