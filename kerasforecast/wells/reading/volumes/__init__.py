"""From such rows, whatever they hold and however far apart they are, to monthly volumes."""
