package dev.weft.cli.doctor;

import java.util.Locale;

/**
 * What one check found. Its texts may hold users' names, and are escaped when they are shown.
 *
 * @param detail what was seen, or why nothing was
 * @param fix what to do about a warning or a failure
 * @param command the fix for a shell, or empty if it has no such form
 */
record Finding(String check, Status status, String detail, String fix, String command) {
    enum Status {
        OK,
        WARNING,
        FAILURE,
        NOT_CHECKED;

        String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    static Finding ok(String check, String detail) {
        return new Finding(check, Status.OK, detail, "", "");
    }

    static Finding notChecked(String check, String why) {
        return new Finding(check, Status.NOT_CHECKED, why, "", "");
    }

    static Finding warning(String check, String detail, String fix) {
        return new Finding(check, Status.WARNING, detail, fix, "");
    }

    static Finding failure(String check, String detail, String fix) {
        return new Finding(check, Status.FAILURE, detail, fix, "");
    }

    /** A failure from one of Weft's own errors, whose first sentence is the cause and whose others are the remedy. */
    static Finding ofError(String check, String error) {
        boolean quoted = false;
        for (int i = 1; i < error.length(); i++) {
            if (error.charAt(i) == '\'') {
                quoted = !quoted && error.charAt(i - 1) == ' ';
            } else if (!quoted && error.startsWith(". ", i)) {
                return failure(check, error.substring(0, i + 1), error.substring(i + 2));
            }
        }
        return failure(check, error, "Correct that, and check again.");
    }

    Finding by(String shellCommand) {
        return new Finding(check, status, detail, fix, shellCommand);
    }

    Finding about(String subject) {
        return new Finding(check, status, subject + ": " + detail, fix, command);
    }

    Finding as(Status other) {
        return new Finding(check, other, detail, fix, command);
    }
}
