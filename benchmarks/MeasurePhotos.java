// ImageJ's side of photos.py: the largest particle's figures in gray, red, green and
// blue. It calls ImageJ's classes directly, which is faster than a macro.
//
// Arguments: a file of photo paths, dark or bright, pixels per millimetre, the CSV to
// write, the number of passes and, to time a macro instead, its file. Prints the CPU
// seconds of each pass.

import com.sun.management.OperatingSystemMXBean;
import ij.IJ;
import ij.ImagePlus;
import ij.gui.Roi;
import ij.gui.Wand;
import ij.gui.PolygonRoi;
import ij.io.Opener;
import ij.measure.Calibration;
import ij.measure.Measurements;
import ij.measure.ResultsTable;
import ij.plugin.ChannelSplitter;
import ij.plugin.filter.Analyzer;
import ij.plugin.filter.ParticleAnalyzer;
import ij.process.ImageProcessor;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

public class MeasurePhotos implements Measurements {
    static final int INTENSITY = MEAN | STD_DEV | MODE | MIN_MAX | MEDIAN
        | INTEGRATED_DENSITY | SKEWNESS | KURTOSIS | CENTER_OF_MASS;
    static final int GEOMETRY =
        AREA | PERIMETER | RECT | ELLIPSE | SHAPE_DESCRIPTORS | FERET | CENTROID;

    public static void main(String[] args) throws Exception {
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        var scale = new Calibration();
        scale.pixelWidth = scale.pixelHeight = 1 / Double.parseDouble(args[2]);
        var table = new ResultsTable();
        for (int pass = 0; pass < Integer.parseInt(args[4]); pass++) {
            long start = system.getProcessCpuTime();
            table = new ResultsTable();
            if (args.length > 5) {
                String argument = String.join("\n", args[0], args[1], args[2]);
                if (IJ.runMacroFile(args[5], argument) != null) System.exit(1);
                if (ResultsTable.getResultsTable().size() == 0) System.exit(1);
            } else {
                for (String path : Files.readAllLines(Path.of(args[0]))) {
                    measure(path, args[1].equals("dark"), scale, table);
                }
            }
            System.out.println("seconds " + (system.getProcessCpuTime() - start) / 1e9);
        }
        table.setPrecision(-9);
        table.saveAs(args[3]);
        System.exit(0);
    }

    static void measure(String path, boolean dark, Calibration scale, ResultsTable table) {
        ImagePlus photo = new Opener().openImage(path);
        ImageProcessor gray = photo.getProcessor().convertToByte(false);
        ImagePlus grayPhoto = new ImagePlus("gray", gray);
        gray.setAutoThreshold("Default", !dark, ImageProcessor.NO_LUT_UPDATE);

        var found = new ResultsTable();
        int options = ParticleAnalyzer.INCLUDE_HOLES | ParticleAnalyzer.RECORD_STARTS;
        new ParticleAnalyzer(options, AREA, found, 20, Double.MAX_VALUE).analyze(grayPhoto, gray);
        if (found.size() == 0) return;
        int largest = 0;
        for (int row = 1; row < found.size(); row++) {
            if (found.getValue("Area", row) > found.getValue("Area", largest)) largest = row;
        }
        var wand = new Wand(gray);
        wand.autoOutline(
            (int) found.getValue("XStart", largest), (int) found.getValue("YStart", largest),
            gray.getMinThreshold(), gray.getMaxThreshold(), Wand.LEGACY_MODE);
        Roi outline = new PolygonRoi(wand.xpoints, wand.ypoints, wand.npoints, Roi.TRACED_ROI);
        gray.resetThreshold();

        record(path, "gray", grayPhoto, outline, GEOMETRY | INTENSITY, scale, table);
        if (photo.getBitDepth() == 24) {
            ImagePlus[] channels = ChannelSplitter.split(photo);
            String[] names = {"red", "green", "blue"};
            for (int c = 0; c < 3; c++) {
                record(path, names[c], channels[c], outline, INTENSITY, scale, table);
            }
        }
    }

    static void record(String path, String channel, ImagePlus image, Roi outline,
            int measurements, Calibration scale, ResultsTable table) {
        image.setCalibration(scale);
        image.setRoi(outline);
        new Analyzer(image, measurements, table).measure();
        table.addValue("path", path);
        table.addValue("channel", channel);
    }
}
