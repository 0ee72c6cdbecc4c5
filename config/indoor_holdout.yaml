# Changes that make a small copy of `indoor` with frames held out, to fit its temperature on. Give them
# with --set to indoor_start.yaml (with augmentation.views=8) and indoor.yaml (with schedule.epochs=8).
holdout: 0.2
temperature: null
architecture: {input_size: [224, 168], sigma: 0.5}
