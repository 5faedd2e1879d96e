package dev.weft.fabric.openmx.internal.wire;

import static dev.weft.fabric.openmx.internal.engine.RecordingSink.view;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** Every expected frame here is written out byte by byte, with a different value in each field. */
class WireTest {
    private static final long TO = 0x0211_2233_4455L;
    private static final long FROM = 0xA266_7788_99AAL;
    private static final String ETHERNET = "021122334455 a266778899aa 86df 0105 ";

    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[128]);

    @Test
    void tinyMessage() {
        byte[] frame = frame("25 07 02 00 0003 0000 4001 8002 f102030405060708 cafebabe 616263");
        assertBuilt(message(Packet.TINY, 3, 0, 3), 40, frame);

        MessagePacket read = view(new MessagePacket(), frame);
        assertThat(read.isWellFormed()).isTrue();
        assertThat(new long[] {read.destination(), read.source(), read.match()})
                .containsExactly(TO, FROM, 0xF102030405060708L);
        assertThat(new int[] {read.peerIndex(), read.destinationEndpoint(), read.sourceEndpoint(), read.session()})
                .containsExactly(0x0105, 7, 2, 0xCAFEBABE);
        assertThat(new int[] {read.seqnum(), read.ack(), read.payloadOffset(), read.payloadLength()})
                .containsExactly(0x4001, 0x8002, 40, 3);
    }

    @Test
    void mediumFragment() {
        byte[] frame = frame("27 07 02 00 00010b5a 4001 8002 f102030405060708 cafebabe 0002 08 00 0000 0000 6162");
        assertBuilt(message(Packet.MEDIUM, 0x10B5A, 8, 2), 48, frame);

        MessagePacket read = view(new MessagePacket(), frame);
        assertThat(read.isWellFormed()).isTrue();
        assertThat(new int[] {read.messageLength(), read.fragmentNumber(), read.payloadOffset(), read.payloadLength()})
                .containsExactly(0x10B5A, 8, 48, 2);
    }

    @Test
    void connectRequestAndReply() {
        ConnectPacket connect = begin(new ConnectPacket(), Packet.CONNECT);
        connect.request(0x12345678);
        connect.destinationIndex(3);
        connect.requesterSession(0xCAFEBABE);
        connect.startSeqnum(0x70F1);
        connect.connectSeqnum(9);
        assertBuilt(connect, 48, frame("24 07 02 00 10 000000 0000 0003 00000000 cafebabe 12345678 70f1 00 09"));
        assertThat(connect.senderSession()).isEqualTo(0xCAFEBABE);

        connect.reply(0x0BADF00D, ConnectPacket.BAD_KEY);
        assertBuilt(connect, 48, frame("24 07 02 00 10 000000 0000 0003 00000000 cafebabe 0badf00d 70f1 01 09 0b"));
        assertThat(connect.senderSession()).isEqualTo(0x0BADF00D);
    }

    @Test
    void explicitAckAndGapReport() {
        AckPacket ack = begin(new AckPacket(), Packet.TRUC);
        ack.acknowledge(0xCAFEBABE, 0x4123, 6);
        assertBuilt(ack, 44, frame("23 07 02 00 10 000000 cafebabe 55 00 4123 cafebabe 00000006 4123"));

        ack.report(new long[] {6, 0, 0, 0, 0, 0, 0, 1L << 63});
        String bitmap = "0000000000000006" + "00".repeat(48) + "8000000000000000";
        assertBuilt(ack, 108, frame("23 07 02 00 10 000000 cafebabe 57 00 4123 cafebabe 00000006 4123 0000" + bitmap));
    }

    @Test
    void nack() {
        NackPacket nack = begin(new NackPacket(), Packet.NACK_LIB);
        nack.refuse(7, 2, 0x4123, NackPacket.BAD_SESSION);
        assertBuilt(nack, 32, frame("2c 07 00 03 00000000 00 02 0105 4123"));
        assertThat(nack.mayConcern(1)).isTrue();

        nack.refusedSession(0xCAFEBABE);
        assertBuilt(nack, 40, frame("2c 07 00 03 00000000 00 02 0105 4123 0000 57656674 cafebabe"));
        assertThat(nack.mayConcern(0xCAFEBABE)).isTrue();
        assertThat(nack.mayConcern(1)).isFalse();
    }

    @Test
    void hostReply() {
        HostPacket reply = begin(new HostPacket(), Packet.HOST_REPLY);
        reply.destinationIndex(3);
        reply.magic(0x13052008);
        reply.name("n:0");
        assertBuilt(reply, reply.length(), frame("04 04 0003 00000000 13052008 00000000 6e3a3000"));
        assertThat(reply.name()).isEqualTo("n:0");
        assertThatIllegalArgumentException().isThrownBy(() -> reply.name("n".repeat(80)));
    }

    @Test
    void announcement() {
        Announcement announcement = begin(new Announcement(), Packet.RAW);
        announcement.nicId(FROM);
        announcement.serial(0x01020304);
        assertBuilt(announcement, 64, frame("01" + "00".repeat(15) + "0000a266778899aa 01020304" + "00".repeat(20)));
    }

    @Test
    void rndvAndNotify() {
        MessagePacket rndv = message(Packet.RNDV, Rendezvous.LENGTH, 0, Rendezvous.LENGTH);
        Rendezvous.write(buffer, rndv.payloadOffset(), 0xF1020304L, Rendezvous.region(0x85, 0x117));
        assertBuilt(rndv, 48, frame("28 07 02 00 0008 0000 4001 8002 f102030405060708 cafebabe f1020304 85 17 0000"));

        byte[] frame = frame("2b 07 02 00 cafebabe f1020304 85 17 00000000 4001 8002");
        MessagePacket notify = message(Packet.NOTIFY, Rendezvous.LENGTH, 0, Rendezvous.LENGTH);
        Rendezvous.write(buffer, notify.payloadOffset(), 0xF1020304L, 0x8517);
        assertBuilt(notify, 40, frame);

        MessagePacket read = view(new MessagePacket(), frame);
        assertThat(new int[] {read.session(), read.seqnum(), read.ack()}).containsExactly(0xCAFEBABE, 0x4001, 0x8002);
        assertThat(Rendezvous.messageLength(read.buffer(), read.payloadOffset()))
                .isEqualTo(0xF1020304L);
        assertThat(Rendezvous.region(read.buffer(), read.payloadOffset())).isEqualTo(0x8517);
    }

    @Test
    void pullRequest() {
        byte[] frame = frame(
                "29 07 02 00 cafebabe f1020304 00000085 17 000000 00000000 0badf00d 21071e82 00000000 0000b780 00000120");
        PullRequestPacket request = begin(new PullRequestPacket(), Packet.PULL_REQUEST);
        request.pull(0xCAFEBABE, 0x8517, 0xF1020304L, 0x0BADF00D, PullAnswerPacket.magicOf(2, 7));
        request.block(288, 46976);
        assertBuilt(request, 60, frame);

        PullRequestPacket read = view(new PullRequestPacket(), frame);
        assertThat(new int[] {read.session(), read.region(), read.handle(), read.magic()})
                .containsExactly(0xCAFEBABE, 0x8517, 0x0BADF00D, 0x21071E82);
        assertThat(new long[] {read.totalLength(), read.firstFrame(), read.blockLength()})
                .containsExactly(0xF1020304L, 288, 46976);
    }

    @Test
    void pullReplyAndItsNack() {
        PullReplyPacket reply = begin(new PullReplyPacket(), Packet.PULL_REPLY);
        reply.part(0x1A3, 0xF1020304L, 2);
        reply.echo(0x0BADF00D, 0x21071E82);
        assertBuilt(reply, 32, frame("2a a3 0002 f1020304 0badf00d 21071e82"));
        assertThat(new int[] {reply.frameNumber(), reply.payloadOffset(), reply.length(), reply.ownerEndpoint()})
                .containsExactly(0xA3, 32, 34, 7);
        assertThat(reply.messageOffset()).isEqualTo(0xF1020304L);

        PullNackPacket nack = begin(new PullNackPacket(), Packet.NACK_MCP);
        nack.refuse(2, PullNackPacket.BAD_REGION);
        nack.echo(0x0BADF00D, 0x21071E82);
        assertBuilt(nack, 32, frame("2d 02 00 04 00000000 0badf00d 21071e82"));
    }

    @Test
    void weftsAdditionsLieInPadding() {
        ConnectPacket connect = begin(new ConnectPacket(), Packet.CONNECT);
        connect.request(0);
        connect.sizes(new Sizes(8192, 8968));
        assertBuilt(connect, 56, frame("24 07 02 00 10" + "00".repeat(27) + "57656674 2000 2308"));
        assertThat(connect.sizes()).isEqualTo(new Sizes(8192, 8968));

        Announcement announcement = begin(new Announcement(), Packet.RAW);
        announcement.nicId(FROM);
        announcement.broker(31, 0x0BADF00D);
        assertBuilt(
                announcement,
                56,
                frame("01" + "00".repeat(15) + "0000a266778899aa 00000000 57656674 1f 000000 0badf00d"));

        AckPacket echo = begin(new AckPacket(), Packet.TRUC);
        echo.acknowledge(0xCAFEBABE, 0x4123, 6);
        echo.probe(1452, true);
        assertBuilt(echo, 46, frame("23 07 02 00 10 000000 cafebabe 59 00 4123 cafebabe 00000006 4123 0000 05ac"));
    }

    @Test
    void sealFollowsAPacketAndLiesInsideAFragmentsHeader() {
        byte[] tiny = frame("25 07 02 00 0003 0000 4001 8002 f102030405060708 cafebabe 616263 db09682e");
        MessagePacket message = message(Packet.TINY, 3, 0, 3);
        buffer.putStringWithoutLengthAscii(40, "abc");
        assertThat(new Seal().apply(message)).isEqualTo(47);
        assertBuilt(message, 47, tiny);
        assertSealCovers(tiny, 47);

        byte[] medium = frame("27 07 02 00 00010b5a 4001 8002 f102030405060708 cafebabe 0002 08 00 da56f493 6162");
        MessagePacket fragment = message(Packet.MEDIUM, 0x10B5A, 8, 2);
        new Seal().apply(fragment, new UnsafeBuffer(ByteBuffer.allocateDirect(3).put(1, new byte[] {'a', 'b'})), 1);
        assertBuilt(fragment, 48, medium);
        assertSealCovers(medium, 50);
    }

    @Test
    void pullsAndOffersBeyondTheirLimitsAreMalformed() {
        String rndv = " 0000 0001 0001 0000000000000000 00000000 00010000 00 17";
        assertMalformed(new MessagePacket(), "28 000000 0007" + rndv);
        assertMalformed(new MessagePacket(), "28 000000 0008" + rndv + "0001");
        assertMalformed(new PullRequestPacket(), "29 000000 00000000 00000001 00000100");
        assertMalformed(new PullReplyPacket(), "2a 00 001d");
        assertMalformed(new PullNackPacket(), "2d 00 00 00");
        assertMalformed(new PullNackPacket(), "2d 00 00 05");
        assertMalformed(new AckPacket(), "23 000000 10 000000 00000001 58 00 0000 00000001 00000001 0000 0000 05ac");
    }

    @Test
    void lengthsBeyondTheFrameOrTheirLimitAreMalformed() {
        String rest = " 0001 0001 0000000000000000 00000000 ";
        String room = "00".repeat(200);
        assertMalformed(new MessagePacket(), "25 000000 0015 0000" + rest);
        assertMalformed(new MessagePacket(), "25 000000 0021 0000" + rest + room);
        assertMalformed(new MessagePacket(), "26 000000 0081 0000" + rest + room);
        assertMalformed(new MessagePacket(), "27 000000 00001000" + rest + "000d 00");
        assertMalformed(new MessagePacket(), "27 000000 00001000" + rest + "0001 20");
        assertMalformed(new MessagePacket(), "27 000000 ffffffff" + rest + "0001 00");
        assertMalformed(new ConnectPacket(), "24 000000 0f");
        assertMalformed(new AckPacket(), "23 000000 10 000000 00000001 55 00 0000 00000002");
        assertMalformed(new AckPacket(), "23 000000 10 000000 00000001 57 00 0000 00000001");
        assertMalformed(new NackPacket(), "2c 00 00 04");
        assertMalformed(new HostPacket(), "04 00");
        assertMalformed(new HostPacket(), "04 1d");
        assertMalformed(new HostPacket(), "04 51" + room);
        assertMalformed(new Announcement(), "01" + "00".repeat(15) + "0000ffffffffffff");
    }

    @Test
    void sizeClassesAndFragmentLengthsAreThoseOfRealNodes() {
        assertThat(Arrays.stream(new int[] {0, 32, 33, 128, 129}).map(MessagePacket::typeFor))
                .containsExactly(37, 37, 38, 38, 39);
        assertThat(Arrays.stream(new int[] {1500, 4144, 8239, 8240, 9000})
                        .map(mtu -> Sizes.forMtu(mtu).fragment()))
                .containsExactly(1452, 4096, 4096, 8192, 8192);
    }

    @Test
    void counterWrapsWithoutTouchingTheSessionBits() {
        assertThat(Seqnum.plus(0x7FFF, 1)).isEqualTo(0x4000);
        assertThat(Seqnum.distance(0x7FFE, 0x4001)).isEqualTo(3);
        assertThat(Seqnum.nextSession(0xC005)).isEqualTo(0x0005);
    }

    private MessagePacket message(int type, int messageLength, int fragment, int payloadLength) {
        MessagePacket message = begin(new MessagePacket(), type);
        message.part(messageLength, fragment, payloadLength);
        message.seqnum(0x4001);
        message.ack(0x8002);
        message.match(0xF102030405060708L);
        message.session(0xCAFEBABE);
        return message;
    }

    private <P extends Packet> P begin(P packet, int type) {
        buffer.setMemory(0, buffer.capacity(), (byte) 0xEE);
        packet.begin(buffer, TO, FROM, 0x0105, type);
        if (packet instanceof EndpointPacket addressed) {
            addressed.destinationEndpoint(7);
            addressed.sourceEndpoint(2);
        }
        return packet;
    }

    private void assertBuilt(Packet packet, int length, byte[] expected) {
        assertThat(packet.isWellFormed()).isTrue();
        assertThat(HexFormat.of().formatHex(buffer.byteArray(), 0, length))
                .isEqualTo(HexFormat.of().formatHex(expected, 0, length));
    }

    /** A change to any bit before the padding is noticed, and none in it. */
    private static void assertSealCovers(byte[] frame, int length) {
        for (int bit = 0; bit < frame.length * Byte.SIZE; bit++) {
            byte[] changed = frame.clone();
            changed[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            MessagePacket packet = view(new MessagePacket(), changed);
            assertThat(packet.isWellFormed() && new Seal().isIntact(packet))
                    .as("bit %d", bit)
                    .isEqualTo(bit >= length * Byte.SIZE);
        }
    }

    private static void assertMalformed(Packet packet, String hex) {
        assertThat(view(packet, frame(hex)).isWellFormed()).as(hex).isFalse();
    }

    private static byte[] frame(String fromType) {
        byte[] bytes = HexFormat.of().parseHex((ETHERNET + fromType).replace(" ", ""));
        return Arrays.copyOf(bytes, Math.max(bytes.length, Packet.MIN_FRAME_LENGTH));
    }
}
