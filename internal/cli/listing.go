package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/wirefreeze/wirefreeze/internal/report"
)

// say prints a line. The line may hold other people's text, so it is made safe
// for a terminal.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stdout, report.Printable(fmt.Sprintf(format, args...)))
}

// pager fetches the rows of one page, and the token of the next. The last page
// gives an empty token.
type pager func(ctx context.Context, token string, size int32) (rows [][]string, next string, err error)

// table prints at most limit rows in columns. Tabs separate the heading's cells.
func (a *app) table(ctx context.Context, heading string, limit int, fetch pager) error {
	const pageSize = 500
	// Flush reports any error in writing.
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, heading)
	token := ""
	for limit > 0 {
		rows, next, err := fetch(ctx, token, int32(min(limit, pageSize)))
		if err != nil {
			return err
		}
		for _, row := range rows {
			_, _ = fmt.Fprintln(w, strings.Join(mapSlice(row, cellText), "\t"))
		}
		if next == "" {
			break
		}
		token = next
		limit -= len(rows)
	}
	return w.Flush()
}

// cellText keeps other people's text within its column, and safe for a terminal.
func cellText(text string) string {
	return report.Printable(strings.ReplaceAll(text, "\t", " "))
}

func timeText(t *timestamppb.Timestamp) string {
	if t == nil {
		return "-"
	}
	return t.AsTime().Format(time.RFC3339)
}
