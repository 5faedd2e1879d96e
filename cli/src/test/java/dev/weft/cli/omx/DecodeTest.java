package dev.weft.cli.omx;

import static dev.weft.cli.omx.CaptureFiles.ADDRESSES;
import static dev.weft.cli.omx.CaptureFiles.MICROSECONDS;
import static dev.weft.cli.omx.CaptureFiles.NANOSECONDS;
import static dev.weft.cli.omx.CaptureFiles.block;
import static dev.weft.cli.omx.CaptureFiles.frame;
import static dev.weft.cli.omx.CaptureFiles.halves;
import static dev.weft.cli.omx.CaptureFiles.hex;
import static dev.weft.cli.omx.CaptureFiles.interfaceBlock;
import static dev.weft.cli.omx.CaptureFiles.join;
import static dev.weft.cli.omx.CaptureFiles.packetBlock;
import static dev.weft.cli.omx.CaptureFiles.pcap;
import static dev.weft.cli.omx.CaptureFiles.pcapHeader;
import static dev.weft.cli.omx.CaptureFiles.pcapRecord;
import static dev.weft.cli.omx.CaptureFiles.section;
import static dev.weft.cli.omx.CaptureFiles.words;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.cli.CommandException;
import dev.weft.cli.omx.DecodeCommand.Totals;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodeTest {
    private static final String TINY_FIELDS = "25 070200 0003 0000 0009 0004 f234567887654321 80000001 616263";
    private static final byte[] TINY = frame(TINY_FIELDS);

    private StringWriter out = new StringWriter();

    @ParameterizedTest
    @CsvSource({
        "true, false, 100.000250000",
        "false, false, 100.000250000",
        "true, true, 100.000000250",
        "false, true, 100.000000250"
    })
    void readsPcapInEitherOrderAndResolution(boolean big, boolean nanoseconds, String time) throws IOException {
        ByteOrder order = big ? BIG_ENDIAN : LITTLE_ENDIAN;
        json(join(pcapHeader(order, nanoseconds ? NANOSECONDS : MICROSECONDS, 1), pcapRecord(order, TINY, 60)));
        assertThat(out.toString()).isEqualTo("""
                {"frame":1,"time":%s,"source":"02:00:00:00:00:0a","destination":"02:00:00:00:00:0b","type":37,\
                "kind":"tiny","frameLength":60,"sourceEndpoint":2,"destinationEndpoint":7,"seqnum":9,"ack":4,"length":3,\
                "match":"0xf234567887654321","session":"0x80000001","peerIndex":5}
                """.formatted(time));
    }

    @Test
    void readsPcapngSectionsWithTheirOwnOrderInterfacesAndClocks() throws IOException {
        assertThat(json(mixedPcapng())).isEqualTo(new Totals(5, 0, 1));
        assertThat(out.toString().lines().map(line -> line.substring(0, line.indexOf(",\"source\""))))
                .containsExactly(
                        "{\"frame\":2,\"time\":5.000000001",
                        "{\"frame\":3,\"time\":11.500000000",
                        "{\"frame\":4,\"time\":0.000007000",
                        "{\"frame\":5,\"time\":null",
                        "{\"frame\":6,\"time\":0.000008000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01 000000 000000000000000000000000 000002000000000a 0000beef | raw nic=02:00:00:00:00:0a serial=0x0000beef
            03 00 0003 00000000 13052008                        | host-query magic=0x13052008 destinationIndex=3
            04 02 0003 00000000 13052008 00000000 6200          | host-reply name='b' magic=0x13052008 destinationIndex=3
            23 070200 10000000 000000aa 5500 0006 000000aa ffffffff | truc ack=6 acknum=4294967295 subtype=85 session=0x000000aa peerIndex=5
            24 070200 10000000 0000 0003 00000000 000000aa 0000dead 0001 00 08    | connect reply=false key=0x0000dead requesterSession=0x000000aa startSeqnum=1 connectSeqnum=8 destinationIndex=3 peerIndex=5
            24 070200 10000000 0000 0003 00000000 000000aa 000000bb 0002 01 08 0b | connect reply=true status=11 replierSession=0x000000bb requesterSession=0x000000aa startSeqnum=2 connectSeqnum=8 destinationIndex=3 peerIndex=5
            27 070200 000005b0 0009 0004 0000000000000001 000000aa 0004 01 | medium seqnum=9 ack=4 length=1456 fragment=1 fragmentLength=4 match=0x0000000000000001 session=0x000000aa peerIndex=5
            28 070200 0008 0000 0009 0004 0000000000000001 000000aa ffffffff 06 17 | rndv seqnum=9 ack=4 length=4294967295 regionId=6 regionSeqnum=23 match=0x0000000000000001 session=0x000000aa peerIndex=5
            29 070200 000000aa 00010000 00000006 17000000 00000000 000000cc 000000dd 00000000 00000400 00000020 | pull length=65536 firstFrame=32 blockLength=1024 regionId=6 regionSeqnum=23 handle=0x000000cc magic=0x000000dd session=0x000000aa peerIndex=5
            2a 21 0004 00001000 000000cc 000000dd               | pull-reply frameNumber=33 offset=4096 length=4 handle=0x000000cc magic=0x000000dd
            2b 070200 000000aa 0000002c 06 17 00000000 0009 0004 | notify seqnum=9 ack=4 length=44 regionId=6 regionSeqnum=23 session=0x000000aa peerIndex=5
            2c 02 00 03 00000000 00 07 0005 0009                | 0b/7 nack-lib reason=3 cause=bad-session seqnum=9 peerIndex=5
            2d 02 00 04 00000000 000000cc 000000dd              | nack-mcp reason=4 cause=bad-region handle=0x000000cc magic=0x000000dd peerIndex=5
            63                                                  | 99 problem='Open-MX has no such packet type'
            26 070200 0080                                      | problem='the frame is shorter than its header says'
            04 00                                               | host-reply magic=0x00000000 destinationIndex=0 problem='a field is out of range'
            """)
    void tableShowsTheFieldsOfEachType(String bytes, String ending) throws IOException {
        decode(pcap(frame(bytes)), false);
        assertThat(out.toString()).hasLineCount(2).startsWith(" FRAME");
        assertThat(out.toString().replaceAll(" +", " ")).endsWith(ending + "\n");
    }

    @Test
    void otherProtocolsAreLeftOutAndShortFramesAreMarked() throws IOException {
        byte[] arp = Arrays.copyOf(hex(ADDRESSES + "0806"), 60);
        byte[] tagged = hex(ADDRESSES + "8100 a00c 86df 0005" + TINY_FIELDS);

        Totals totals = json(pcap(arp, new byte[0], Arrays.copyOf(TINY, 15), Arrays.copyOf(TINY, 39), tagged));

        assertThat(totals).isEqualTo(new Totals(3, 2, 2));
        List<String> lines = out.toString().lines().toList();
        assertThat(lines.get(0)).contains("\"frame\":3,", "\"type\":null", "\"problem\":");
        assertThat(lines.get(1))
                .contains("\"type\":37", "ends inside its header")
                .doesNotContain("seqnum");
        assertThat(lines.get(2)).contains("\"vlan\":12", "\"seqnum\":9", "\"source\":\"02:00:00:00:00:0a\"", "0b\"");
    }

    @Test
    void aSnapLengthThatKeepsTheHeaderIsNoProblem() throws IOException {
        byte[] reply = frame("2a 00 05bc");
        json(join(
                pcap(),
                pcapRecord(LITTLE_ENDIAN, reply, 1500),
                pcapRecord(LITTLE_ENDIAN, Arrays.copyOf(reply, 20), 1500)));

        List<String> lines = out.toString().lines().toList();
        assertThat(lines.get(0))
                .contains("\"length\":1468", "\"capturedLength\":60")
                .doesNotContain("problem");
        assertThat(lines.get(1)).contains("the capture ends inside the header");
    }

    @Test
    void aHostNameStaysText() throws IOException {
        byte[] file = pcap(frame("04 07 0000 00000000 00000000 00000000 22 1b 0a 5c ff 41 00"));
        json(file);
        assertThat(out.toString()).hasLineCount(1).contains("\"name\":\"\\\"\\u001b\\n\\\\\uFFFDA\"");
        decode(file, false);
        assertThat(out.toString()).hasLineCount(2).doesNotContain("\u001b");
    }

    @Test
    void framesBeforeTheCutAreWritten() {
        byte[] file = pcap(TINY, TINY);
        assertRefused(Arrays.copyOf(file, file.length - 1), "cut short");
        assertThat(out.toString()).hasLineCount(1);
    }

    @Test
    void whatIsNoEthernetCaptureIsRefusedWithItsCause() {
        byte[] section = section(BIG_ENDIAN);
        byte[] ethernet = interfaceBlock(BIG_ENDIAN, 1);
        assertRefused(new byte[0], "is empty");
        assertRefused(hex("d4c3"), "neither pcap nor pcapng");
        assertRefused(hex("1f8b0800"), "zcat");
        assertRefused(pcapHeader(BIG_ENDIAN, MICROSECONDS, 113), "link type 113");
        assertRefused(
                join(section, interfaceBlock(BIG_ENDIAN, 276), packetBlock(BIG_ENDIAN, 0, 0, TINY)), "link type 276");
        assertRefused(join(pcap(), words(LITTLE_ENDIAN, 0, 0, -1, -1)), "claims 4294967295 bytes");
        assertRefused(join(section, words(BIG_ENDIAN, 6, 0)), "claims 0 bytes");
        assertRefused(join(section, words(BIG_ENDIAN, 5, 12, 16)), "lengths of a block differ");
        assertRefused(join(section, ethernet, packetBlock(BIG_ENDIAN, 1, 0, TINY)), "interface 1");
        assertRefused(
                join(section, ethernet, block(BIG_ENDIAN, 6, words(BIG_ENDIAN, 0, 0, 0, -1, 60))), "shorter than");
        byte[][] crowd =
                Collections.nCopies(PcapngReader.MAX_INTERFACES + 1, ethernet).toArray(byte[][]::new);
        assertRefused(join(section, join(crowd)), "more than 4096 interfaces");
    }

    @Test
    void damageAnywhereEndsInAResultOrAnErrorLine() {
        var random = new Random(1);
        byte[][] frames = new byte[46][];
        Arrays.setAll(
                frames, type -> Arrays.copyOf(frame("%02x".formatted(type) + TINY_FIELDS.substring(2)), 17 + type));
        for (byte[] original : List.of(mixedPcapng(), pcap(frames))) {
            for (int trial = 0; trial < 1000; trial++) {
                byte[] file = original.clone();
                random.ints(4, 0, file.length).forEach(at -> file[at] = (byte) random.nextInt());
                Throwable thrown = catchThrowable(() -> json(file));
                if (thrown != null) {
                    assertThat(thrown).as("trial %d", trial).isInstanceOf(CommandException.class);
                }
            }
        }
    }

    private static byte[] mixedPcapng() {
        ByteOrder first = LITTLE_ENDIAN;
        ByteOrder second = BIG_ENDIAN;
        return join(
                section(first),
                interfaceBlock(first, 113),
                interfaceBlock(first, 1, halves(first, 2, 3), hex("65746800"), halves(first, 9, 1), hex("09000000")),
                interfaceBlock(
                        first, 1, halves(first, 9, 1), hex("81000000"), halves(first, 14, 8), words(first, 10, 0)),
                packetBlock(first, 0, 0, TINY),
                block(first, 5, new byte[21]),
                packetBlock(first, 1, 5_000_000_001L, TINY),
                packetBlock(first, 2, 3, Arrays.copyOf(TINY, 61)),
                section(second),
                interfaceBlock(second, 1),
                packetBlock(second, 0, 7, TINY),
                block(second, 3, words(second, 60), TINY),
                block(second, 2, halves(second, 0, 9), words(second, 0, 8, 60, 60), TINY));
    }

    private void assertRefused(byte[] file, String cause) {
        assertThatThrownBy(() -> json(file))
                .isInstanceOf(CommandException.class)
                .hasMessageStartingWith("'file' ")
                .hasMessageContaining(cause);
    }

    private Totals json(byte[] file) throws IOException {
        return decode(file, true);
    }

    private Totals decode(byte[] file, boolean json) throws IOException {
        out = new StringWriter();
        return DecodeCommand.decode(new CaptureInput(new ByteArrayInputStream(file), "'file'"), json, out);
    }
}
