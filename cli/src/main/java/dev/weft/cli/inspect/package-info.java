/** The commands that show a broker's report: {@code top}, {@code clients}, {@code subscriptions} and {@code links}. */
@NullMarked
package dev.weft.cli.inspect;

import org.jspecify.annotations.NullMarked;
