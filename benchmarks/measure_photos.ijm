// The work of MeasurePhotos.java as a lab would write it: a macro in batch mode.
// Its argument has three lines: a file of photo paths, dark or bright, pixels per mm.

arguments = split(getArgument(), "\n");
paths = split(File.openAsString(arguments[0]), "\n");
method = "Default";
if (arguments[1] == "bright") method = "Default dark";
intensity = "mean standard modal min center integrated median skewness kurtosis";
geometry = "area centroid perimeter bounding fit shape feret's ";
setBatchMode(true);

for (i = 0; i < paths.length; i++) {
    open(paths[i]);
    photo = getImageID();
    colour = bitDepth() == 24;
    if (colour) {
        run("Duplicate...", " ");
        run("8-bit");
    }
    setAutoThreshold(method);
    run("Set Measurements...", "area");
    run("Analyze Particles...", "size=20-Infinity pixel clear include record");
    if (nResults > 0) {
        largest = 0;
        for (row = 1; row < nResults; row++) {
            if (getResult("Area", row) > getResult("Area", largest)) largest = row;
        }
        doWand(getResult("XStart", largest), getResult("YStart", largest));
        run("Set Scale...", "distance=" + arguments[2] + " known=1 unit=mm");
        run("Set Measurements...", geometry + intensity);
        run("Measure");
        if (colour) {
            getSelectionCoordinates(x, y);
            selectImage(photo);
            run("RGB Stack");
            makeSelection("traced", x, y);
            run("Set Measurements...", intensity);
            for (channel = 1; channel <= 3; channel++) {
                setSlice(channel);
                run("Measure");
            }
        }
    }
    close("*");
}
