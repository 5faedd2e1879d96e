/** The status page. Its markup, style and scripts are this package's resources. */
@NullMarked
package dev.weft.server.status;

import org.jspecify.annotations.NullMarked;
