/**
 * {@code weft send} and {@code weft receive}. A file travels as ordinary messages, which the brokers relay; {@link
 * dev.weft.cli.files.Note} lists them.
 */
@NullMarked
package dev.weft.cli.files;

import org.jspecify.annotations.NullMarked;
