package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/wirefreeze/wirefreeze/internal/report"
)

// say prints a line that may hold other people's text.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stdout, report.Printable(fmt.Sprintf(format, args...)))
}

// pager fetches the rows of one page, and the token of the next.
type pager func(token string, size int32) (rows [][]string, next string, err error)

// table prints at most limit rows in columns.
func (a *app) table(heading string, limit int, fetch pager) error {
	const pageSize = 500
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, heading)
	for token := ""; limit > 0; {
		rows, next, err := fetch(token, int32(min(limit, pageSize)))
		if err != nil {
			return err
		}
		for _, row := range rows {
			for i, cell := range row {
				row[i] = report.Printable(strings.ReplaceAll(cell, "\t", " "))
			}
			_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // Flush reports the error.
		}
		if token, limit = next, limit-len(rows); next == "" {
			break
		}
	}
	return w.Flush()
}

func rowsOf[T any](records []T, row func(T) []string) [][]string {
	rows := make([][]string, len(records))
	for i, record := range records {
		rows[i] = row(record)
	}
	return rows
}

func timeText(t *timestamppb.Timestamp) string {
	if t == nil {
		return "-"
	}
	return t.AsTime().Format(time.RFC3339)
}
