/**
 * {@code weft doctor}. Records such as {@code Volume} and {@code Nic} read the facts, a class named {@code ...Check} judges
 * them and does no I/O, and {@code Examination} decides which checks apply.
 */
@NullMarked
package dev.weft.cli.doctor;

import org.jspecify.annotations.NullMarked;
