package parse

// Uncompacted is Text with the file given to the parser as it is.
func Uncompacted(path, text string) (*File, error) {
	if _, _, err := compact(text); err != nil {
		return nil, err
	}
	return newTextReader(path, text, compacted{text: text}).read()
}
